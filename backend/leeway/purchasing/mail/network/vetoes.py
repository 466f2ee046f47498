"""What the network may not settle, however sure it is. It is often sure of text that is unlike its training."""

from collections.abc import Iterator, Set
from dataclasses import dataclass
from functools import cached_property

from leeway.domain.readings import CandidateValue, Clause, Reading
from leeway.domain.supplier_facts import STOPPAGES
from leeway.extraction.claim_values import values_of
from leeway.purchasing.mail.claims import NEWS
from leeway.purchasing.mail.network.answers import MailAnswers
from leeway.purchasing.mail.network.opinion import Opinion, known_share
from leeway.purchasing.mail.network.options import FACTS
from leeway.purchasing.mail.news import MailNews
from leeway.purchasing.mail.order_book import MailedLine
from leeway.purchasing.mail.statements import makes

_TOPICS_HELD_BY = {
    "ask": (),
    "cancel": ("cancelled", "short"),
    "part": ("split", "short", "capacity_cap"),
    "price": ("price", "prices"),
    **dict.fromkeys(("closure", "strike", "insolvency", "hold", "cap"), ("fact",)),
}
"""The classifier's topics, and the network's questions or answers that account for each."""
_LIKELY_TOPIC, _SURE_TOPIC = 0.65, 0.9
_LEAST_KNOWN_SHARE_OF_AN_ASIDE = 0.76


def has_other_units(reading: Reading) -> bool:
    """Returns whether the rules read a count of boxes or a price per bag. The network knows no sizes of units."""
    values = values_of(
        claim for _, claim in reading.claims("new_date", "delay", "stock", "rest", "cancelled", "reduced", "price")
    )
    return any(value.type in ("quantity", "per") and value.unit not in (None, "piece") for value in values)


def has_a_date_in_context(reading: Reading) -> bool:
    """A reply's subject claims nothing, and yet its writer may have put the news there."""
    in_subject = reading.candidates[0] if reading.passages[0].is_context else ()
    return any(value.type == "date" and not value.is_no_news for value in in_subject)


def has_trouble_with_no_end(answers: MailAnswers) -> bool:
    return answers[None]["fact"] in FACTS and not (answers[None]["fact_until"] or answers[None].get("fact_units"))


def may_overrule(news: MailNews, opinion: Opinion, answers: MailAnswers) -> bool:
    """The network may replace a reading that the rules are unsure of, with news of lines that the mail singles out."""
    changed = [line for line in opinion.lines if any(answers[line].values())]
    drops_all = not any(any(own.values()) for own in answers.values())
    dates = (value for clause in news.reading.clauses for value in clause.candidates if value.type == "date")
    if (drops_all and _may_have_news(news)) or any(news.reading.claims("offer", "no_commitment")):
        return False
    if news.question and any(len(when.values) > 1 and not when.vague for when in dates):
        return False
    is_unsure = bool(news.question or news.reading.unexplained)
    return (
        is_unsure
        and not has_other_units(news.reading)
        and all(_is_singled_out(line, news, opinion) for line in changed)
    )


def _may_have_news(news: MailNews) -> bool:
    """Returns whether the rules found a change or a delay, or left words on an order, or the classifier a new date."""
    reading = news.reading
    dated = (clause for clause in reading.clauses if _has_a_new_day(clause))
    is_late = any(reading.claims("late", "missed_date", "delay")) or any(
        one.chances.get("date", 1) > _LIKELY_TOPIC for one in dated
    )
    is_named = any(any(_orders(clause.candidates)) for clause in reading.unexplained)
    return is_late or is_named or any(not change.changes_nothing for change in news.changes)


def _has_a_new_day(clause: Clause) -> bool:
    return any(value.type in ("date", "duration") and not value.is_no_news for value in clause.candidates)


def _is_singled_out(line: MailedLine, news: MailNews, opinion: Opinion) -> bool:
    if len(line.parts) > 1 or line.is_presumed or line.unit_size != 1:  # Training had none of these.
        return False
    in_clauses = {po for clause in news.reading.clauses for po in _orders(clause.candidates)}
    anywhere = {po for values in news.reading.candidates for po in _orders(values)}
    if line.po in in_clauses or (anywhere or {other.po for other in opinion.lines}) == {line.po}:
        return True
    twins = [other for other in opinion.lines if other.sku == line.sku and other != line]
    has_rival = any(other.po in anywhere or line.po not in anywhere for other in twins)
    return line.sku in opinion.named_skus and not has_rival


def _orders(values: tuple[CandidateValue, ...]) -> Iterator[str]:
    return (po for value in values if value.type == "order" for po in value.values)


@dataclass(frozen=True)
class ClauseVetoes:
    """Takes the rules' reading, and the answers with which the network would settle it."""

    reading: Reading
    opinion: Opinion
    answers: MailAnswers
    at_odds: Set[tuple[int, int]]

    def keeps_marked(self, clause: Clause) -> bool:
        if self._is_trouble_with_no_news(clause) or self._is_second_thought(clause):
            return True
        if clause.explained_by:
            return False
        if (clause.passage, clause.start) in self.at_odds or self._is_a_lone_mishap(clause):
            return True
        if self._has_other_topic(clause) or self._names_a_silent_order(clause) or makes(clause, "recovery", "ban"):
            return True
        if makes(clause, *STOPPAGES) and not self.answers[None]["fact"] and self._changed_orders:
            return True  # A strike that is blamed for one line may hold up others.
        if any(clause is ground for ground in self._grounds):
            is_of_another = makes(clause, "refers_back") or (makes(clause, "upstream") and not makes(clause, *NEWS))
            return (
                is_of_another
                or makes(clause, "offer", "no_commitment")
                or not clause.cautions.isdisjoint(("if", "maybe", "question"))
            )
        if "question" in clause.cautions:
            return True
        return all(ground.sentence != clause.sentence for ground in self._grounds) and self._is_a_risky_aside(clause)

    def _is_a_lone_mishap(self, clause: Clause) -> bool:
        """Returns whether it names an order beside something that went wrong, in a mail with no news."""
        is_wrong = makes(clause, "mishap") or clause.chances.get("date", 0) > _LIKELY_TOPIC > clause.chances.get(
            "ok", 0
        )
        is_confirmed = any(own.get("confirmed") for own in self.answers.values())
        return is_wrong and not (self._grounds or is_confirmed) and any(_orders(clause.candidates))

    def _is_a_risky_aside(self, clause: Clause) -> bool:
        may_be_news = self._changed_orders or clause.chances.get("date", 0) > _SURE_TOPIC
        if _has_a_new_day(clause) and self._follows_the_news(clause) and may_be_news:
            return True
        in_sentence = (other for other in self.reading.clauses if other.sentence == clause.sentence)
        tokens = [token for other in in_sentence for token in self.opinion.tokens_in(other)]
        is_new_mishap = makes(clause, "mishap") and clause.unknown_words and self._follows_the_news(clause)
        return "alarm" in clause.cautions or bool(is_new_mishap) or known_share(tokens) < _LEAST_KNOWN_SHARE_OF_AN_ASIDE

    def _is_trouble_with_no_news(self, clause: Clause) -> bool:
        """Returns whether the rules read an order as late, as in "PO 7 is delayed too", and the network leaves it."""
        is_late = makes(clause, "late", "missed_date", "delay", "likewise")
        return is_late and not self._changed_orders.issuperset(_orders(clause.candidates))

    def _is_second_thought(self, clause: Clause) -> bool:
        """Returns whether it takes something back after the last words that the network heeded."""
        is_of_values = any(value.type in ("date", "quantity", "money") for value in self._values_from(clause))
        takes_back = makes(clause, "correction") or (makes(clause, "afterthought") and is_of_values)
        return takes_back and bool(self._changed_orders) and self._follows_the_news(clause)

    def _values_from(self, clause: Clause) -> Iterator[CandidateValue]:
        return (value for other in self.reading.clauses if not _is_before(other, clause) for value in other.candidates)

    def _follows_the_news(self, clause: Clause) -> bool:
        return all(_is_before(ground, clause) for ground in self._grounds)

    @cached_property
    def _changed_orders(self) -> set[str]:
        return {line.po for line, own in self.answers.items() if line and (own["delivery"] or own["price"])}

    @cached_property
    def _grounds(self) -> list[Clause]:
        """The clauses in which the network finds its changes and facts."""
        news = ((subject, *answer) for subject, own in self.answers.items() for answer in own.items() if answer[1])
        found = (key for key in news if key in self.opinion.grounds and key[1] != "confirmed")
        return [self.opinion.clause_for(key, self.reading) for key in found]

    @cached_property
    def _news(self) -> set[object]:
        return {word for own in self.answers.values() for answer in own.items() if answer[1] for word in answer}

    def _has_other_topic(self, clause: Clause) -> bool:
        others = [topic for topic, holders in _TOPICS_HELD_BY.items() if self._news.isdisjoint(holders)]
        is_only_of_dates = len(others) == len(_TOPICS_HELD_BY) and clause.chances.get("fix", 0) < _LIKELY_TOPIC
        if is_only_of_dates and clause.chances.get("other_news", 0) > _SURE_TOPIC:
            return True
        return any(clause.chances.get(topic, 0) > _LIKELY_TOPIC for topic in others)

    def _names_a_silent_order(self, clause: Clause) -> bool:
        """Beside news of one order, a word on another that is not said to be on time may be news of that too."""
        with_news = {line.po for line, own in self.answers.items() if line and any(own.values())}
        return bool(with_news) and not with_news.issuperset(_orders(clause.candidates))


def _is_before(clause: Clause, other: Clause) -> bool:
    return (clause.passage, clause.start) < (other.passage, other.start)
