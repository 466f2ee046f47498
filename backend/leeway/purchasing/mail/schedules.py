"""Works out when, and whether, one order line will come, from all that a mail says of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta

from leeway.domain.words import count_text, quantity_text
from leeway.planning.days import TINY
from leeway.purchasing.mail.order_book import MailedLine
from leeway.purchasing.mail.questions import Asker, quoted
from leeway.purchasing.mail.statements import Portion, Statement
from leeway.supply.splits import Part

_WIDEST_PERIOD = timedelta(days=11)
_ROUGHLY = timedelta(days=4)
"""How far a date may lie from the slip that the same mail gives."""
_FARTHEST = timedelta(days=550)


class Unsettled(Exception):
    """A person has been asked, and has not answered."""


@dataclass
class LineSchedule:
    line: MailedLine
    asker: Asker
    balance_days: int
    deliveries: list[tuple[Statement, float | None, date | None]] = field(default_factory=list)
    """Each with its quantity, null for all that is to come, and its day, null if it is cancelled."""
    notes: list[str] = field(default_factory=list)
    conflicting_days: list[date] = field(default_factory=list)

    def parts(self, statements: Sequence[Statement]) -> list[Part]:
        """Returns what is still to come. Raises `Unsettled`."""
        line, news = self.line, [statement for statement in statements if statement.topic != "trouble"]
        trouble = next((statement for statement in statements if statement.topic == "trouble"), None)
        if any(map(self._is_part, news)):
            return self._in_parts(news)
        if trouble and all(self._repeats_the_record(statement) and not statement.takes_back for statement in news):
            day = self._ask(f"{quoted(trouble.quote)} gives no new date for {line.po}. When will it come?")
            return self._deliver(trouble, None, day)
        statement, day_given = self._day(news)
        parts = self._deliver(statement, None, day_given)
        if statement.topic == "on_time" and not line.is_presumed:
            return list(line.parts)
        if statement.shift and day_given and len(line.parts) > 1:
            return [Part(quantity=part.quantity, on=part.on + (day_given - line.parts[0].on)) for part in line.parts]
        return parts

    def _deliver(self, statement: Statement, quantity: float | None, day: date | None) -> list[Part]:
        self.deliveries.append((statement, quantity, day))
        return [Part(quantity=quantity or self.line.to_come, on=day)] if day else []

    def _is_part(self, statement: Statement) -> bool:
        portion = statement.portion
        return bool(portion.share or portion.unknown or 0 < (portion.quantity or 0) < self.line.to_come - TINY)

    def _repeats_the_record(self, statement: Statement) -> bool:
        if statement.when:
            return bool(self.line.known_days.intersection(statement.when.days))
        return statement.topic == "on_time"

    def _ask(self, question: str, days: Sequence[date] = ()) -> date:
        if day := self.asker.day(question, days):
            return day
        raise Unsettled

    def _day(self, statements: Sequence[Statement], after: date | None = None) -> tuple[Statement, date | None]:
        """Returns the one day that the statements agree on, or None for a cancellation. Arrival outranks shipping."""
        statements = _preferring(statements, lambda statement: statement.clause.explained_by is not None)
        changes = [statement for statement in statements if not self._repeats_the_record(statement)]
        is_in_time = all(
            "ships" in other.flags and other.when and other.when.days[0] <= self.line.latest_date for other in changes
        )
        arrivals = [other for other in statements if other not in changes and "ships" not in other.flags]
        statements = (arrivals if is_in_time else None) or changes or statements
        if all(statement.topic == "cancelled" for statement in statements):
            return statements[0], None
        is_cancelled = any(statement.topic == "cancelled" for statement in statements)
        by_shift = {self._days(statement, after)[0] for statement in statements if statement.shift}
        shipping = [statement.when.days[0] for statement in statements if statement.when and "ships" in statement.flags]
        statements = _preferring(
            statements,
            lambda statement: statement.when is not None,
            lambda statement: (
                "ships" not in statement.flags and self._days(statement, after)[0] >= max(shipping, default=date.min)
            ),
            lambda statement: not (statement.when and statement.when.least),
        )
        readings = [self._days(statement, after) for statement in statements]
        agreed = [day for day in readings[0] if all(day in other for other in readings)]
        agreed = [day for day in agreed if day in by_shift] or agreed
        is_at_odds = by_shift and agreed and min(abs(agreed[0] - day) for day in by_shift) > _ROUGHLY
        if is_cancelled or not agreed or (is_at_odds and not shipping):
            self.conflicting_days = sorted({*by_shift, *(day for days in readings for day in days)})
            question = f"The mail says more than one thing of {self.line.po}. When will it come?"
            return statements[-1], self._ask(question, self.conflicting_days)
        return statements[0], self._checked(statements[0], agreed)

    def _in_parts(self, statements: Sequence[Statement]) -> list[Part]:
        line, parts = self.line, list[Part]()
        left = line.to_come
        for group in self._by_portion(statements):
            if left <= TINY and group[0].topic == "cancelled" and group[0].portion == Portion(rest=True):
                continue
            quantity = self._quantity(group[0], left)
            statement, day = self._day(group, parts[-1].on if parts else None)
            is_of_another = group[0].portion.out_of not in (None, line.to_come, line.ordered)
            if not TINY < quantity <= left + TINY or is_of_another:
                question = f"The parts given for {line.label} are not what is to come. When will all of it come?"
                self.deliveries = []
                return self._deliver(statement, None, self._ask(question))
            parts, left = parts + self._deliver(statement, quantity, day), left - quantity
        is_kept = any(statement.portion == Portion() and "on_time" in statement.flags for statement in statements)
        parts += [self._balance(left, parts, is_kept=is_kept)] if left > TINY else []
        return sorted(parts, key=lambda part: part.on)

    def _by_portion(self, statements: Sequence[Statement]) -> list[list[Statement]]:
        """A date with no quantity is the arrival of the part that ships before it, or else the date of the rest."""
        groups: list[list[Statement]] = []
        for statement in statements:
            first, has_portion = groups[-1][0] if groups else None, statement.portion.rest or self._is_part(statement)
            follows_shipping = first and "ships" in first.flags and "ships" not in statement.flags and not has_portion
            restates_a_slip = first and first.shift and statement.quote == first.quote and not has_portion
            if first and (
                restates_a_slip
                or (statement.clause, statement.portion) == (first.clause, first.portion)
                or follows_shipping
            ):
                groups[-1].append(statement)
            elif has_portion or not self._repeats_the_record(statement):
                groups.append([statement if has_portion else replace(statement, portion=Portion(rest=True))])
        return groups

    def _quantity(self, statement: Statement, left: float) -> float:
        portion = statement.portion
        if not portion.unknown:
            return portion.quantity or (left if portion.rest else (portion.share or 1) * self.line.to_come)
        if count := self.asker.number(f"How many units of {self.line.label} does {quoted(statement.quote)} mean?"):
            return float(count)
        raise Unsettled

    def _balance(self, left: float, parts: Sequence[Part], *, is_kept: bool) -> Part:
        """Returns the units that have no date. They keep theirs if the mail says so, or names those held up."""
        planned, statement, others = self.line.parts[-1].on, self.deliveries[-1][0], quantity_text(left)
        last = parts[-1].on if parts else date.min
        if (
            is_kept
            or last < planned
            or statement.portion.rest
            or ((statement.shift or "postponed" in statement.flags) and last > planned)
        ):
            self.notes.append(f"No date is given for the other {others}, so they keep theirs.")
            return Part(quantity=left, on=planned, assumed=True)
        wait = count_text(self.balance_days, "day")
        self.notes.append(f"No date is given for the other {others}. They are assumed {wait} later.")
        return Part(quantity=left, on=last + timedelta(days=self.balance_days), assumed=True)

    def _days(self, statement: Statement, after: date | None) -> list[date]:
        line, today = self.line, self.asker.written_on
        if statement.when:
            days = [day for day in statement.when.days if day >= today]
            return [statement.transit.after(day) for day in days] if statement.transit else days
        if statement.shift:
            start = max(line.parts[0].on, today) if "further" in statement.flags else line.latest_date
            return [statement.shift.after(after or start)]
        return [line.due_on if statement.topic == "original_date" else line.latest_date]

    def _checked(self, statement: Statement, days: list[date]) -> date:
        when, shift, day, line, today = statement.when, statement.shift, days[0], self.line, self.asker.written_on
        first = date.fromisoformat(when.least) if when and when.least else None
        is_range = first is not None and first not in line.known_days
        is_wide = is_range and day - (first or day) > _WIDEST_PERIOD
        is_no_delay = (
            when and "postponed" in statement.flags and day < line.latest_date and not self._is_part(statement)
        )
        is_overdue = day < today and (shift or "shipped" in statement.flags)
        if len(days) > 1 or day - today > _FARTHEST or is_wide or is_no_delay or is_overdue or (shift and shift.vague):
            options = [shift.after(today)] if shift and is_overdue else [day for day in days if day >= today]
            return self._ask(f"When will {line.po} come, by {quoted(statement.quote)}?", options)
        if is_range or (shift and shift.least != shift.count):
            self.notes.append("The mail gives a range. This is its last day.")
        if when and "ships" in statement.flags and not statement.transit:
            self.notes.append("This is the day it ships. The mail gives no day of arrival.")
        if shift and line.latest_date != line.due_on:
            self.notes.append("It is counted from the latest date, not from the date first promised.")
        return day


def _preferring(statements: Sequence[Statement], *tests: Callable[[Statement], bool]) -> list[Statement]:
    """Applies each test as a filter, unless it would leave nothing."""
    for test in tests:
        statements = [statement for statement in statements if test(statement)] or statements
    return list(statements)
