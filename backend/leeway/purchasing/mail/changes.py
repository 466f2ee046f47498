"""Turns a mail's statements into changes to the dates and quantities of order lines."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import dropwhile
from typing import Any

from leeway.domain.artifacts import Disagreement, QuotedFact
from leeway.domain.money import decimal_text
from leeway.domain.readings import Clause
from leeway.purchasing.mail.change_doubts import doubts_about, early_weekdays
from leeway.purchasing.mail.line_resolver import LineResolver
from leeway.purchasing.mail.mailed_units import MailedUnits
from leeway.purchasing.mail.order_book import MailedLine
from leeway.purchasing.mail.questions import quoted
from leeway.purchasing.mail.schedules import LineSchedule, Unsettled
from leeway.purchasing.mail.statements import Portion, Statement
from leeway.supply.updates import Change, Terms


@dataclass
class ChangeBuilder:
    resolver: LineResolver
    units: MailedUnits
    balance_days: int
    changes: dict[str, Change] = field(default_factory=dict)
    """By their matter. They include those that only confirm the record, since these replace an older mail's."""
    conflicts: list[Disagreement] = field(default_factory=list)
    doubted: list[Clause] = field(default_factory=list)
    at_odds: list[Clause] = field(default_factory=list)
    """Those that the network's agreement doesn't clear."""
    settled: set[MailedLine] = field(default_factory=set)
    """The lines of which the mail gives news."""
    _facts: list[tuple[QuotedFact, ...]] = field(default_factory=list)

    @property
    def facts(self) -> list[QuotedFact]:
        """The quoted facts, with each order followed by what is said of it."""
        return [fact for group in dict.fromkeys(self._facts) for fact in group]

    def add_facts(self, values: dict[str, Any], quote: str, party: str | None) -> None:
        given = {name: str(value) for name, value in values.items() if value}
        self._facts.append(tuple(QuotedFact(field=name, value=given[name], quote=quote, party=party) for name in given))

    def add_statements(self, statements: Sequence[Statement], *, is_offer: bool) -> None:
        """With `is_offer`, the mail leaves something to the buyer, so that an earlier date is not yet a change."""
        has_news = any(statement.topic != "trouble" for statement in statements)
        by_line: dict[MailedLine, list[tuple[bool, Statement]]] = defaultdict(list)
        split: list[MailedLine] = []
        for statement in statements:
            is_named = any(order.text in statement.quote for order in statement.about.get("order", ()))
            is_news = statement.topic not in ("on_time", "original_date", "trouble") or bool(statement.portion.quantity)
            may_ask = is_news or (statement.topic == "trouble" and (is_named or not has_news))
            lines = self.resolver.lines_of(statement, may_ask=may_ask)
            lines = lines if statement.topic == "trouble" else self.resolver.by_quantity(lines, statement, split)
            split += [line for line in lines if 0 < (statement.portion.quantity or 0) < line.to_come]
            self._check(statement, lines, by_line)
            counts = Counter(line.po for line in lines)
            for line in lines:
                is_narrow = counts[line.po] < len(self.resolver.book.lines(line.po))
                by_line[line].append((is_narrow, statement))
        changed = {line.po for line, entries in by_line.items() for _, other in entries if _changes(other, line)}
        for line, entries in by_line.items():
            if applying := self._applying(entries, is_order_changed=line.po in changed):
                self.settled.add(line)
                with suppress(Unsettled):
                    self._schedule(line, applying, is_narrow=any(dict(entries)), is_offer=is_offer)

    def _check(self, statement: Statement, lines: Sequence[MailedLine], earlier: dict[MailedLine, Any]) -> None:
        """Doubts news of several items with a word that may name one, and what doesn't fit the news before it."""
        is_of_several = len({line.sku for line in lines}) > len({line.po for line in lines})
        is_plain = statement.about.get("line") or not statement.flags.isdisjoint(("whole_order", "gives_cause"))
        may_name_one = statement.clause.unknown_words or "names_material" in statement.flags
        if _changes(statement) and is_of_several and may_name_one and not is_plain:
            self.at_odds.append(statement.clause)
        for line in (line for line in lines if line in earlier):
            before = earlier[line][-1][1]
            adds_to_a_date = before.when and statement.shift and "further" in statement.flags
            if adds_to_a_date or _contradicts(statement, before, line):
                self.at_odds.append(statement.clause)
        if "correction" in statement.flags and earlier and earlier.keys().isdisjoint(lines):
            self.at_odds += [statement.clause, *(other.clause for entries in earlier.values() for _, other in entries)]

    def _applying(self, entries: Sequence[tuple[bool, Statement]], *, is_order_changed: bool) -> list[Statement]:
        """Returns what counts for a line: what follows a change of mind, and its own news before its order's."""
        taken_back = [at for at, (_, other) in enumerate(entries) if other.takes_back and other.topic != "trouble"]
        first = entries[taken_back[-1] if taken_back else 0][1].clause
        applying, has_own_news = list[Statement](), False
        for is_narrow, statement in dropwhile(lambda entry: entry[1].clause is not first, entries):
            if is_narrow and statement.topic != "trouble" and not has_own_news:
                applying, has_own_news = [other for narrow, other in entries if narrow and other in applying], True
            is_answered = statement.topic == "trouble" and is_order_changed
            is_relevant = _changes(statement) and not statement.portion.rest if has_own_news else not is_answered
            if is_narrow or is_relevant:
                applying.append(statement)
        return applying

    def _schedule(self, line: MailedLine, statements: Sequence[Statement], *, is_narrow: bool, is_offer: bool) -> None:
        has_rest, asker = any(statement.portion.rest for statement in statements), self.resolver.asker
        schedule = LineSchedule(line, asker, self.balance_days)
        try:
            parts = schedule.parts(
                [self.units.statement(statement, line, has_rest=has_rest) for statement in statements]
            )
        finally:
            conflict = Disagreement(field="eta", values=tuple(map(str, schedule.conflicting_days)))
            self.conflicts += [conflict] if len(conflict.values) > 1 and conflict not in self.conflicts else []
        if line.is_presumed:
            schedule.notes.append("The current date holds the supplier's general delay. The new one replaces it.")
        sources = [statement for statement, _, _ in schedule.deliveries]
        is_whole = len(parts) == 1 and parts[0].quantity == line.to_come
        change = Change(
            kind="cancellation" if not parts else "date" if is_whole else "split",
            **line.key,
            received=line.received,
            is_presumed=line.is_presumed,
            current=Terms(parts=line.parts),
            proposed=Terms(parts=tuple(parts)),
            further=is_whole and all(source.shift and "further" in source.flags for source in sources),
            quote=" … ".join(dict.fromkeys(source.quote for source in sources)),
            notes=tuple(dict.fromkeys(schedule.notes)),
        )
        self.doubted += doubts_about(change, statements, sources, self.resolver.reading)
        self.at_odds += early_weekdays(change, sources, self.resolver.reading)
        question = f"{quoted(change.quote)} offers {line.po} sooner. Have you taken that offer?"
        if is_offer and not change.is_bad_news and not asker.ask(question, {"Yes, propose the earlier date": True}):
            return
        self.changes[change.matter] = change
        for statement, quantity, day in schedule.deliveries:
            values: dict[str, object] = {"po": line.po} | ({"line": line.line, "sku": line.sku} if is_narrow else {})
            values["quantity"] = quantity and decimal_text(Decimal(str(quantity)))
            if statement.topic != "on_time" or quantity:
                values |= {"eta": day} if day else {"status": "cancelled"}
            self.add_facts(values, statement.quote, line.supplier)


def _changes(statement: Statement, line: MailedLine | None = None) -> bool:
    is_on_record = line and statement.when and line.known_days.intersection(statement.when.days)
    return statement.topic in ("date", "shift", "cancelled") and not is_on_record


def _contradicts(statement: Statement, before: Statement, line: MailedLine) -> bool:
    """Returns whether one of two statements on the same records changes the line and the other keeps it.

    One of them is then likely to be about something else, such as new orders or a date that somebody asked for.
    """
    is_one_thought = statement.quote == before.quote and not statement.clause.unknown_words
    if is_one_thought or statement.clause is before.clause or statement.takes_back:
        return False
    if {statement.portion, before.portion} != {Portion()}:
        return False
    if statement.about != before.about or before.flags & {"acknowledges", "shipped", "ships"}:
        return False
    may_be_of_another = before.topic == "date" and not _changes(before, line) and statement.quote == before.quote
    if "on_time" in before.flags or may_be_of_another:
        return _changes(statement, line)
    return _changes(before, line) and statement.topic == "date" and not _changes(statement, line)
