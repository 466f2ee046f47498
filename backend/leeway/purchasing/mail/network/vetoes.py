"""The clauses that stay marked however sure the network is. It is often sure of text that is unlike its training."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from leeway.domain.readings import CandidateValue, Clause
from leeway.domain.supplier_facts import STOPPAGES
from leeway.extraction.claim_values import values_of
from leeway.purchasing.mail.claims import NEWS
from leeway.purchasing.mail.network.answers import MailAnswers
from leeway.purchasing.mail.network.opinion import Opinion, known_share
from leeway.purchasing.mail.news import MailNews
from leeway.purchasing.mail.statements import makes

LIKELY_TOPIC, _SURE_TOPIC = 0.65, 0.9
_TOPICS_HELD_BY = {
    "ask": (),
    "cancel": ("cancelled", "short"),
    "part": ("split", "short", "capacity_cap"),
    "price": ("price", "prices"),
    **dict.fromkeys(("closure", "strike", "insolvency", "hold", "cap"), ("fact",)),
}
"""The classifier's topics, and the network's questions or answers that account for each."""
_NUMBERS = ("quantity", "money", "percent")
_LEAST_KNOWN_SHARE_OF_AN_ASIDE = 0.76


@dataclass(frozen=True)
class Vetoes:
    by_rules: MailNews
    opinion: Opinion
    answers: MailAnswers
    """Those with which the network would settle the mail."""
    overrules: bool

    def keep_marked(self, clause: Clause) -> bool:
        if self._is_an_unheeded_delay(clause) or self._is_a_second_thought(clause):
            return True
        if clause.explained_by:
            return self.overrules and makes(clause, *NEWS) and self._has_another_topic(clause)
        return (
            (clause.place in self.by_rules.at_odds and not self.overrules)
            or "question" in clause.cautions
            or self._has_another_topic(clause)
            or self._has_an_unheeded_fact(clause)
            or self._names_an_order_with_no_news(clause)
            or self._is_unsure_news(clause)
            or self._is_a_risky_aside(clause)
        )

    def is_a_loose_postscript(self, clause: Clause) -> bool:
        """Returns whether it adds a later word, after the news, with a number that nothing accounts for."""
        if not (makes(clause, "afterthought") and self._changed_orders and self._follows_the_news(clause)):
            return False
        return any(_has_a_loose_number(other) for other in self.by_rules.reading.clauses if other.place >= clause.place)

    @cached_property
    def _grounds(self) -> list[Clause]:
        """The clauses in which the network finds its changes and facts."""
        news = ((subject, *answer) for subject, own in self.answers.items() for answer in own.items() if answer[1])
        found = (key for key in news if key in self.opinion.grounds and key[1] != "confirmed")
        return [self.opinion.clause_for(key, self.by_rules.reading) for key in found]

    @cached_property
    def _changed_orders(self) -> set[str]:
        return {line.po for line, own in self.answers.items() if line and (own["delivery"] or own["price"])}

    def _follows_the_news(self, clause: Clause) -> bool:
        return all(ground.place < clause.place for ground in self._grounds)

    def _is_an_unheeded_delay(self, clause: Clause) -> bool:
        """Returns whether the rules read an order as late, as in "PO 7 is delayed too", and the network leaves it."""
        is_late = makes(clause, "late", "missed_date", "delay", "likewise")
        return is_late and not orders_among(clause.candidates) <= self._changed_orders

    def _is_a_second_thought(self, clause: Clause) -> bool:
        """Returns whether it may take back words that the network heeded."""
        if not self._changed_orders:
            return False
        if makes(clause, "correction") or (not clause.explained_by and clause.chances.get("fix", 0) > LIKELY_TOPIC):
            in_sentence = (ground for ground in self._grounds if ground.sentence == clause.sentence)
            return self._follows_the_news(clause) or any(ground.place < clause.place for ground in in_sentence)
        from_here = (other for other in self.by_rules.reading.clauses if other.place >= clause.place)
        has_values = any(value.type in ("date", "quantity", "money") for one in from_here for value in one.candidates)
        return makes(clause, "afterthought") and has_values and self._follows_the_news(clause)

    def _has_another_topic(self, clause: Clause) -> bool:
        news = {word for own in self.answers.values() for answer in own.items() if answer[1] for word in answer}
        others = [topic for topic, holders in _TOPICS_HELD_BY.items() if news.isdisjoint(holders)]
        is_only_of_dates = len(others) == len(_TOPICS_HELD_BY) and clause.chances.get("fix", 0) < LIKELY_TOPIC
        if is_only_of_dates and clause.chances.get("other_news", 0) > _SURE_TOPIC:
            return True
        return any(clause.chances.get(topic, 0) > LIKELY_TOPIC for topic in others)

    def _has_an_unheeded_fact(self, clause: Clause) -> bool:
        """The network is not asked about bans or recoveries, and a strike that delays one line may hold up others."""
        is_a_cause = makes(clause, *STOPPAGES) and bool(self._changed_orders)
        return makes(clause, "ban") or (not self.answers[None]["fact"] and (is_a_cause or makes(clause, "recovery")))

    def _names_an_order_with_no_news(self, clause: Clause) -> bool:
        """That order may share another's news, or have a mishap or a figure that the network missed."""
        with_news = {line.po for line, own in self.answers.items() if line and any(own.values())}
        is_late = clause.chances.get("date", 0) > LIKELY_TOPIC > clause.chances.get("ok", 0)
        is_unexplained_trouble = not self._grounds and (
            is_late or makes(clause, "mishap") or _has_a_loose_number(clause)
        )
        return bool(orders_among(clause.candidates) - with_news) and (bool(with_news) or is_unexplained_trouble)

    def _is_unsure_news(self, clause: Clause) -> bool:
        """Returns whether the network's news is hedged, only offered, or may be of the supplier's own materials."""
        is_of_another = makes(clause, "refers_back") or (makes(clause, "upstream") and not makes(clause, *NEWS))
        is_hedged = makes(clause, "offer", "no_commitment") or not clause.cautions.isdisjoint(("if", "maybe"))
        return (is_of_another or is_hedged) and any(ground is clause for ground in self._grounds)

    def _is_a_risky_aside(self, clause: Clause) -> bool:
        """An aside is a sentence in which the network finds no news."""
        if any(ground.sentence == clause.sentence for ground in self._grounds):
            return False
        may_be_a_date = has_a_new_day(clause) and (self._changed_orders or clause.chances.get("date", 0) > _SURE_TOPIC)
        if self._follows_the_news(clause) and (may_be_a_date or (makes(clause, "mishap") and clause.unknown_words)):
            return True
        in_sentence = (other for other in self.by_rules.reading.clauses if other.sentence == clause.sentence)
        tokens = [token for other in in_sentence for token in self.opinion.tokens_in(other)]
        return "alarm" in clause.cautions or known_share(tokens, by_meaning=True) < _LEAST_KNOWN_SHARE_OF_AN_ASIDE


def orders_among(values: Iterable[CandidateValue]) -> set[str]:
    return {po for value in values if value.type == "order" for po in value.values}


def _has_a_loose_number(clause: Clause) -> bool:
    used = values_of(clause.claims)
    return any(value.type in _NUMBERS and not value.is_no_news and value not in used for value in clause.candidates)


def has_a_new_day(clause: Clause) -> bool:
    return any(value.type in ("date", "duration") and not value.is_no_news for value in clause.candidates)
