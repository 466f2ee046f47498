"""Lists the days that a mail's tokens may mean, where the writer left the month or the week to the reader."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from leeway.domain.readings import CandidateValue
from leeway.extraction.calendar import in_likely_month, monday_of
from leeway.purchasing.mail.network.tokens import MailToken

_DAY, _HALF_A_MONTH = timedelta(days=1), timedelta(days=14)
_LONGEST_MONTH = 31


class PossibleDay(NamedTuple):
    token: int
    how: str
    """What it is counted from."""
    day: date


def days_in_context(tokens: Sequence[MailToken], written_on: date, due_on: date) -> Iterator[PossibleDay]:
    """Yields "the 23rd", "Friday" or a bare "23" as counted from today, the date before it, and the due date."""
    previous = written_on
    for at, token in enumerate(tokens):
        when, count = token.value("date"), token.value("quantity")
        if token.is_context:
            continue
        starts = {"next": written_on, "following": previous, "near": max(due_on - _HALF_A_MONTH, written_on)}
        if when and when.vague and not when.least and any(map(str.isdecimal, when.text)):
            yield from (found for found in _numbered(at, when.days[0].day, starts) if _fits(found.day, when))
        elif when and when.vague and not when.least:
            starts = {"following": previous + _DAY, "after": due_on + _DAY, "that week": monday_of(due_on)}
            for how, start in starts.items():
                yield PossibleDay(at, how, start + _DAY * ((when.days[0].weekday() - start.weekday()) % 7))
        elif count and count.text.isdecimal() and 0 < count.numbers[0] <= _LONGEST_MONTH:
            yield from _numbered(at, int(count.numbers[0]), starts)
        previous = max(when.days[0], written_on) if when else previous


def _numbered(at: int, number: int, starts: dict[str, date]) -> Iterator[PossibleDay]:
    for how, start in starts.items():
        if day := in_likely_month(number, start, past=False):
            yield PossibleDay(at, how, day)


def _fits(day: date, when: CandidateValue) -> bool:
    """A second reading of "Friday the 15th" is a Friday, because this month's 15th is not."""
    return len(when.days) == 1 or day.weekday() == when.days[-1].weekday()
