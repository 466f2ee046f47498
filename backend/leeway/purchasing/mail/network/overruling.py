"""Says whether the network may put its own reading of a mail in place of the rules'."""

from leeway.domain.readings import Reading
from leeway.extraction.claim_values import values_of
from leeway.purchasing.mail.network.answers import MailAnswers, has_news
from leeway.purchasing.mail.network.opinion import Opinion
from leeway.purchasing.mail.network.vetoes import LIKELY_TOPIC, has_a_new_day, orders_among
from leeway.purchasing.mail.news import MailNews
from leeway.purchasing.mail.order_book import MailedLine

_COUNTING_CLAIMS = ("new_date", "delay", "stock", "rest", "cancelled", "reduced", "price")


def may_overrule(news: MailNews, opinion: Opinion, answers: MailAnswers) -> bool:
    """It may replace a reading that the rules are unsure of, with news of lines that the mail singles out."""
    reading = news.reading
    if not (news.question or reading.unexplained) or has_other_units(reading):
        return False
    if any(reading.claims("offer", "no_commitment")) or (news.question and _has_an_ambiguous_date(reading)):
        return False
    if any(fact.last_day and fact.certainty != "past" for fact in news.supplier_facts) and not answers[None]["fact"]:
        return False
    if not has_news(answers):
        return not _may_have_news(news)
    changed = [line for line in opinion.lines if any(answers[line].values())]
    by_rules = {change.po for change in news.changes if change.po and not change.changes_nothing}
    if len(by_rules) > 1 and not by_rules <= {line.po for line in changed}:  # It often misses news that orders share.
        return False
    return all(_is_singled_out(line, reading, opinion) for line in changed)


def has_other_units(reading: Reading) -> bool:
    """Returns whether the rules read a count of boxes or a price per bag. The network knows no sizes of units."""
    values = values_of(claim for _, claim in reading.claims(*_COUNTING_CLAIMS))
    return any(value.type in ("quantity", "per") and value.unit not in (None, "piece") for value in values)


def _has_an_ambiguous_date(reading: Reading) -> bool:
    dates = (value for clause in reading.clauses for value in clause.candidates if value.type == "date")
    return any(len(when.values) > 1 and not when.vague for when in dates)


def _may_have_news(news: MailNews) -> bool:
    """Returns whether the rules found a change, a delay or unclear words on an order, or the classifier a new date."""
    reading = news.reading
    unclear = (*reading.unexplained, *(clause for clause, _ in reading.claims("new_date")))
    return (
        any(not change.changes_nothing for change in news.changes)
        or any(reading.claims("late", "missed_date", "delay"))
        or any(orders_among(clause.candidates) for clause in unclear)
        or any(has_a_new_day(clause) and clause.chances.get("date", 1) > LIKELY_TOPIC for clause in reading.clauses)
    )


def _is_singled_out(line: MailedLine, reading: Reading, opinion: Opinion) -> bool:
    if len(line.parts) > 1 or line.is_presumed or line.unit_size != 1:  # Training had none of these.
        return False
    by_writer = orders_among(value for clause in reading.clauses for value in clause.candidates)
    named = orders_among(value for values in reading.candidates for value in values)
    if line.po in by_writer or (named or {other.po for other in opinion.lines}) == {line.po}:
        return True
    twins = (other for other in opinion.lines if other.sku == line.sku and other != line)
    return line.sku in opinion.named_skus and not any(other.po in named or line.po not in named for other in twins)
