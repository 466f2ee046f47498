"""Works out a fact's first and last day from the dates and durations that its claims give."""

from dataclasses import dataclass, fields, replace
from datetime import date, timedelta

from leeway.domain.readings import CandidateValue, Claim
from leeway.domain.supplier_facts import STOPPAGES, FactType
from leeway.domain.words import long_date_text
from leeway.extraction.candidates import shift_of

_DAY, _WEEK = timedelta(days=1), timedelta(weeks=1)


@dataclass(frozen=True)
class FactPeriod:
    first_day: date | None = None
    last_day: date | None = None
    day: date | None = None
    """A date on its own, with no word for whether it begins or ends anything."""
    duration: CandidateValue | None = None
    cautions: tuple[str, ...] = ()

    def completed_by(self, other: "FactPeriod") -> "FactPeriod":
        parts = {field.name: getattr(self, field.name) or getattr(other, field.name) for field in fields(self)}
        return replace(FactPeriod(**parts), cautions=(*self.cautions, *other.cautions))

    def differs_from(self, other: "FactPeriod") -> bool:
        """Returns whether the two give different days for one end, and so are two periods."""
        ends = ((self.first_day, other.first_day), (self.last_day, other.last_day))
        return any(own and others and own != others for own, others in ends)

    def days(self, fact_type: FactType, written_on: date) -> tuple[date | None, date | None]:
        """Returns the first and last day. A stoppage that is announced for one day ends on it."""
        first_day, last_day = self.first_day or self.day, self.last_day
        if fact_type in ("insolvency", "recovery"):
            return first_day or (last_day if fact_type == "recovery" else None), None
        if last_day is None and self.duration:
            shift = shift_of(self.duration)
            last_day = shift.after((first_day or written_on) - _DAY)
            if last_day < written_on and self.first_day is None:
                last_day = shift.after(written_on - _DAY)
        is_one_day = fact_type in ("strike", "closure") and self.first_day is None and self.day is not None
        if last_day is None and is_one_day and first_day and first_day > written_on:
            last_day = first_day
        if first_day and last_day and last_day < first_day:
            return (None, last_day) if fact_type in STOPPAGES and last_day >= written_on else (first_day, None)
        return first_day, last_day


def period_of(claim: Claim, written_on: date) -> FactPeriod:
    first, last, since, reopens = map(claim.first, ("first_day", "last_day", "since", "reopens_on"))
    others = sorted(claim.all("dates"), key=lambda value: value.days[:1])
    used = [value for value in (first, last, since, reopens, *others) if value]
    first_day = first_day_of(first) if first else past_day(since, written_on) if since else None
    last_day = last.days[0] if last else _day_before(reopens) if reopens else None
    if last and last.least and first_day is None and not others and last.text[0].isdigit():
        first_day = first_day_of(last)
    if first and first.least and last_day is None and not others and _is_range_of_days(first):
        last_day = first.days[0]
    day = None
    if len(others) > 1 or (others and others[0].least and claim.type != "recovery"):
        first_day, last_day = first_day or first_day_of(others[0]), last_day or others[-1].days[0]
    elif others and first_day and not last_day and others[0].days[0] > first_day:
        last_day = others[0].days[0]
    elif others:
        # Nobody announces an insolvency for next Thursday, so a bare weekday is the last one.
        is_gone_by = claim.type == "insolvency" and others[0].vague
        day = past_day(others[0], written_on) if is_gone_by else first_day_of(others[0])
    cautions = (f"“{value.text}” is read as {long_date_text(value.days[0])}." for value in used if value.value is None)
    duration = claim.first("duration")
    return FactPeriod(first_day, last_day, day, None if duration and duration.vague else duration, tuple(cautions))


def first_day_of(value: CandidateValue) -> date:
    return date.fromisoformat(value.least) if value.least else value.days[0]


def _is_range_of_days(value: CandidateValue) -> bool:
    """Returns whether it is written as "3-10 April" is. "From next week" gives no end."""
    numbers = "".join(character if character.isdigit() else " " for character in value.text).split()
    return sum(len(number) <= 2 for number in numbers) >= 2


def _day_before(reopens: CandidateValue) -> date:
    return reopens.days[0] - _DAY


def past_day(since: CandidateValue, written_on: date) -> date:
    """Returns the day meant by "since Monday", which the finder took for the next Monday."""
    day = min(first_day_of(since), *since.days)
    if day <= written_on:
        return day
    return day - _WEEK if since.vague and day - _WEEK <= written_on else written_on
