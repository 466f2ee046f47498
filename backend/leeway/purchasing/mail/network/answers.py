"""Puts a mail's news as answers to the network's questions, so that labels and the rules can be compared with it."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal

from leeway.domain.supplier_facts import SupplierFact
from leeway.purchasing.mail.network.options import FACTS, OTHER, Answer, follow_ups
from leeway.purchasing.mail.news import MailNews
from leeway.purchasing.mail.order_book import MailedLine, OrderBook
from leeway.purchasing.mail.prices import PRICE_CLAIMS
from leeway.supply.splits import Part

Answers = dict[str, Answer]
MailAnswers = dict[MailedLine | None, Answers]
"""By the line that they are about. Those under None are about the mail as a whole."""


def answers_of(news: MailNews, lines: Sequence[MailedLine], book: OrderBook) -> MailAnswers:
    """Returns what the rules read, as if no person were needed. What no answer can hold is `OTHER`."""
    by_key = {tuple(line.key.values()): line for line in lines}
    answers: MailAnswers = {line: {"delivery": None, "price": None} for line in lines}
    of_mail = answers[None] = {"person": None, **_of_offers(news, book), **_of_facts(news.supplier_facts)}
    for change in (change for change in news.changes if change.po and not change.changes_nothing):
        if not (line := by_key.get((change.supplier, change.sku, change.po, change.line))):
            of_mail["person"] = OTHER
        elif change.kind == "price":
            answers[line]["price"] = change.proposed.unit_price
        elif any(part.assumed and part.on != line.latest_date for part in change.proposed.parts):
            answers[line]["delivery"] = OTHER
        else:
            answers[line] |= delivery_answers(line, change.proposed.parts)
    return answers


def has_news(answers: MailAnswers) -> bool:
    return any(any(own.values()) for own in answers.values())


def delivery_answers(line: MailedLine, parts: Sequence[Part]) -> Answers:
    """Takes all that is still to come of the line."""
    if not parts:
        return {"delivery": "cancelled"}
    first, *others = sorted(parts, key=lambda part: part.on)
    answers: Answers = dict.fromkeys(("day", "first_day"), first.on)
    answers |= dict.fromkeys(("first_part", "left"), Decimal(str(first.quantity)))
    total = sum(part.quantity for part in parts)
    if total == line.to_come and all(part.on == first.on for part in others):
        return {"delivery": None} if first.on == line.latest_date else _with_follow_ups("delivery", "moved", answers)
    if total == line.to_come and len(others) == 1:
        return _with_follow_ups("delivery", "split", answers | {"last_day": others[0].on})
    return _with_follow_ups("delivery", "short" if total < line.to_come and not others else OTHER, answers)


def fact_answers(fact_type: str, first_day: date | None, last_day: date | None, units: float | None) -> Answers:
    answers: Answers = {"fact_from": first_day, "fact_until": last_day, "fact_units": None}
    return _with_follow_ups("fact", fact_type, answers | ({"fact_units": Decimal(str(units))} if units else {}))


def _of_offers(news: MailNews, book: OrderBook) -> Answers:
    changes = [change for change in news.changes if change.po is None and not change.changes_nothing]
    if not changes:
        return {"prices": None}
    _, claim = next(news.reading.claims(*PRICE_CLAIMS))
    percent, is_of_all = claim.first("percent"), len(changes) == len(book.offers(changes[0].supplier))
    if not (percent and is_of_all) or len(list(news.reading.claims(*PRICE_CLAIMS))) > 1:
        return {"prices": OTHER}
    sign = -1 if claim.type == "price_cut" else 1
    return {"prices": sign * percent.numbers[0], "prices_from": changes[0].effective_on}


def _of_facts(facts: Sequence[SupplierFact]) -> Answers:
    troubles = [fact for fact in facts if fact.certainty != "past" and fact.type != "recovery"]
    if not troubles:
        return {"fact": None}
    fact, *others = troubles
    if others or fact.type not in FACTS or fact.certainty != "confirmed":
        return {"fact": OTHER}
    return fact_answers(fact.type, fact.first_day, fact.last_day, fact.units)


def _with_follow_ups(question: str, answer: str, answers: Answers) -> Answers:
    return {question: answer, **{name: answers[name] for name in follow_ups(question, answer)}}
