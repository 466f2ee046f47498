"""The closed questions that the network answers. It writes no value: each option is one that the mail's text gives."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from decimal import Decimal
from typing import NamedTuple

from leeway.domain.money import per_stock_unit
from leeway.domain.readings import CandidateValue
from leeway.extraction.candidates import shift_of
from leeway.purchasing.mail.network.days import days_in_context
from leeway.purchasing.mail.network.tokens import MailToken
from leeway.purchasing.mail.order_book import MailedLine
from leeway.purchasing.mail.prices import PRICE_PLACES
from leeway.supply.supplier_facts.periods import first_day_of, past_day

Answer = str | date | Decimal | None
"""None is no news, or no value."""
YES = "yes"
OTHER = "other"
"""The answer is none of the options."""
FACTS = ("closure", "strike", "insolvency", "quality_hold", "capacity_cap")
_FOLLOW_UPS = {
    "moved": ("day",),
    "short": ("left", "first_day"),
    "split": ("first_part", "first_day", "last_day"),
    **dict.fromkeys(FACTS, ("fact_from", "fact_until")),
    "capacity_cap": ("fact_from", "fact_until", "fact_units"),
}
_DAY = timedelta(days=1)


class AnswerOption(NamedTuple):
    answer: Answer
    output: str | None = None
    """The network's output that scores it. With none, it scores 0."""
    token: int | None = None
    """Where that output is read. With None, any of the mail's words may bear it out."""


Questions = dict[str, list[AnswerOption]]


def follow_ups(question: str, answer: Answer) -> tuple[str, ...]:
    """Returns the questions that an answer leads to."""
    return ("prices_from",) if question == "prices" and answer else _FOLLOW_UPS.get(str(answer), ())


def line_questions(tokens: Sequence[MailToken], line: MailedLine, written_on: date) -> Questions:
    """A kind of delivery is scored by the options of its first follow-up, so that it needs a value in the text."""
    whole = Decimal(str(line.to_come))
    days = [option for option in _days(tokens, line, written_on, "day") if option.answer != line.latest_date]
    by_kind = {
        "moved": [AnswerOption(OTHER, "day other"), *days],
        "split": [AnswerOption(OTHER, "first_part other"), *_quantities(tokens, whole, "first_part")],
        "short": [AnswerOption(OTHER, "left other"), *_quantities(tokens, whole, "left")],
    }
    return {
        "delivery": [
            AnswerOption(None),
            *(AnswerOption(kind, f"delivery {kind}") for kind in ("cancelled", OTHER)),
            *(option._replace(answer=kind) for kind, options in by_kind.items() for option in options),
        ],
        **{_FOLLOW_UPS[kind][0]: options for kind, options in by_kind.items()},
        **{name: [AnswerOption(OTHER), *_days(tokens, line, written_on, name)] for name in ("first_day", "last_day")},
        "confirmed": [AnswerOption(None), AnswerOption(YES, "confirmed")],
        "price": [AnswerOption(None), AnswerOption(OTHER, "price other"), *_prices(tokens, line.unit_price)],
    }


def mail_questions(tokens: Sequence[MailToken], written_on: date) -> Questions:
    dates, percents = list(_values(tokens, "date")), list(_values(tokens, "percent"))
    bare_days = [found for found in days_in_context(tokens, written_on, written_on) if found.how == "following"]
    questions: Questions = {
        "person": [AnswerOption(YES, "person")],
        "prices": [
            AnswerOption(sign * percent.numbers[0], f"prices {name}", at)
            for at, percent in percents
            for name, sign in (("up", 1), ("down", -1))
        ],
        "prices_from": [AnswerOption(first_day_of(when), "prices_from", at) for at, when in dates],
        "fact": [AnswerOption(name, f"fact {name}") for name in FACTS],
        "fact_from": [
            AnswerOption(written_on, "fact_from today"),
            *(AnswerOption(first_day_of(when), "fact_from", at) for at, when in dates),
            *(AnswerOption(past_day(when, written_on), "fact_from past", at) for at, when in dates if when.vague),
            *(AnswerOption(day, "fact_from following", at) for at, _, day in bare_days),
            *(AnswerOption(when.days[0] + _DAY, "fact_from day after", at) for at, when in dates),
        ],
        "fact_until": [
            *_last_days(tokens, written_on),
            *(AnswerOption(day, "fact_until following", at) for at, _, day in bare_days),
            *(AnswerOption(day - _DAY, "fact_until reopening following", at) for at, _, day in bare_days),
        ],
        "fact_units": [AnswerOption(max(count.numbers), "fact_units", at) for at, count in _values(tokens, "quantity")],
    }
    return {
        name: [AnswerOption(None), AnswerOption(OTHER, f"{name} other"), *options]
        for name, options in questions.items()
    }


def _values(tokens: Sequence[MailToken], *types: str) -> Iterator[tuple[int, CandidateValue]]:
    return ((at, value) for at, token in enumerate(tokens) if (value := token.value(*types)) and not token.is_context)


def _days(tokens: Sequence[MailToken], line: MailedLine, written_on: date, name: str) -> Iterator[AnswerOption]:
    """A date that could be either of two is no option, and nor is "a few days"."""
    yield AnswerOption(line.latest_date, f"{name} kept")
    possible = days_in_context(tokens, written_on, line.latest_date)
    yield from (AnswerOption(day, f"{name} {how}", at) for at, how, day in possible if day >= written_on)
    previous = written_on
    for at, value in _values(tokens, "date", "duration"):
        if value.type == "date":
            if len(days := [day for day in value.days if day >= written_on]) == 1:
                yield AnswerOption(previous := days[0], name, at)
                yield AnswerOption(previous + _DAY, f"{name} day after", at)
        elif not value.vague:
            yield AnswerOption(shift_of(value).after(line.latest_date), f"{name} later", at)
            yield AnswerOption(shift_of(value, earlier=True).after(line.latest_date), f"{name} sooner", at)
            yield AnswerOption(shift_of(value).after(previous), f"{name} afterwards", at)


def _quantities(tokens: Sequence[MailToken], whole: Decimal, name: str) -> Iterator[AnswerOption]:
    """Yields what the first part may be, or what is left of the line."""
    yield AnswerOption(whole / 2, f"{name} half")
    for at, value in _values(tokens, "quantity"):
        if 0 < (count := max(value.numbers)) < whole:
            yield from (AnswerOption(count, name, at), AnswerOption(whole - count, f"{name} less", at))


def _prices(tokens: Sequence[MailToken], old: Decimal | None) -> Iterator[AnswerOption]:
    if not old:
        return
    for at, value in _values(tokens, "money", "quantity", "percent"):
        per = tokens[at + 1].value("per") if at + 1 < len(tokens) else None
        for number in value.numbers:
            if value.type == "percent":
                step, name = (old * number / 100).quantize(PRICE_PLACES), "price percent"
            else:
                step, name = per_stock_unit(number, float(per.values[0]) if per else 1), "price step"
                yield AnswerOption(None if step == old else step, "price", at)
            yield from (AnswerOption(old + step, f"{name} up", at), AnswerOption(old - step, f"{name} down", at))


def _last_days(tokens: Sequence[MailToken], written_on: date) -> Iterator[AnswerOption]:
    starts = [first_day_of(when) for _, when in _values(tokens, "date")] or [written_on]
    for at, when in _values(tokens, "date"):
        yield AnswerOption(when.days[0], "fact_until", at)
        yield AnswerOption(first_day_of(when) - _DAY, "fact_until reopening", at)
    for at, duration in _values(tokens, "duration"):
        if not duration.vague:
            yield AnswerOption(shift_of(duration).after(starts[0] - _DAY), "fact_until lasting", at)
