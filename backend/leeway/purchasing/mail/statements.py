"""Gathers what a mail's clauses claim of its orders into statements, one for each piece of news."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Literal

from leeway.domain.readings import CandidateValue, Claim, Clause, Reading
from leeway.extraction.candidates import shift_of
from leeway.extraction.shifts import Shift

About = Mapping[str, tuple[CandidateValue, ...]]
Topic = Literal["date", "shift", "on_time", "original_date", "cancelled", "trouble"]

RECORD_TYPES = ("order", "line", "item")
_OTHER_SUBJECTS = ("reason", "upstream", "appointment", "enclosure")
_LONGEST_JOINT = 4
"""The letters of an "and", in any language."""
_NO_DELIVERY = 0.15
"""Below this chance, a date that names no record is taken to be of something else."""
_UNKNOWN_LINE = CandidateValue(type="line", text="", values=("?",))
"""No line is called that, so a person is asked."""
_TOPICS: dict[str, Topic] = {
    "new_date": "date",
    "delay": "shift",
    "sooner": "shift",
    "cancelled": "cancelled",
    "original_date": "original_date",
    **dict.fromkeys(("reduced", "on_time", "shipped"), "on_time"),
    **dict.fromkeys(("late", "missed_date"), "trouble"),
}


@dataclass(frozen=True)
class Portion:
    quantity: float | None = None
    out_of: float | None = None
    share: float | None = None
    rest: bool = False
    unknown: bool = False
    """It is only a part, and the mail gives no number."""
    unit: str | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Statement:
    clause: Clause
    about: About
    topic: Topic
    portion: Portion
    flags: frozenset[str]
    """The types of all the clause's claims, and of a change of mind just before it."""
    when: CandidateValue | None = None
    shift: Shift | None = None
    transit: Shift | None = None

    @property
    def quote(self) -> str:
        return self.clause.sentence

    @property
    def chance_of_a_date(self) -> float:
        """The classifier's chance that it gives a delivery's date, where its subject may be an unknown word."""
        is_plain = self.clause.explained_by == "person" or not self.clause.unknown_words
        return 1 if is_plain else self.clause.chances.get("date", 1)

    @property
    def takes_back(self) -> bool:
        return not self.flags.isdisjoint(("correction", "afterthought"))


@dataclass
class StatementBuilder:
    written_on: date
    statements: list[Statement] = field(default_factory=list)
    doubted: list[Clause] = field(default_factory=list)
    """The clauses whose claims lead nowhere, such as "scrap that" with nothing in its place."""
    _undated: Statement | None = None
    """A quantity that has yet to be given its date."""
    _second_thoughts: dict[str, Clause] = field(default_factory=dict)
    _heading: Clause | None = None
    _previous: Clause | None = None
    _last_line: About = field(default_factory=dict)
    _gives_transit: bool = False

    def add_reading(self, reading: Reading) -> None:
        named = [value for values in reading.candidates for value in values if value.type == "order"]
        only_order = tuple(named[:1]) if len({order.values for order in named}) == 1 else ()
        self._gives_transit = any(reading.claims("transit"))
        for clause in reading.clauses:
            if not self._add_entry(clause):
                self._add_clause(clause, only_order)
            self._previous = clause if clause.claims or clause.candidates else self._previous
            self._last_line = clause.about if is_narrow(clause.about) else self._last_line
            self._heading = clause if clause.sentence.endswith(":") else self._heading
        self.doubted += [self._undated.clause] if self._undated else []
        if self.statements and (taken_back := self._second_thoughts.get("correction")):
            self.doubted += [taken_back, self.statements[-1].clause]

    def _add_clause(self, clause: Clause, only_order: tuple[CandidateValue, ...]) -> None:
        claims = {claim.type: claim for claim in clause.claims}
        is_hedged = any(claims[name].is_guess and claims[name].qualifiers for name in claims.keys() & _TOPICS)
        if is_hedged or ("no_commitment" in claims and not claims.keys().isdisjoint((*_TOPICS, "price"))):
            self.doubted.append(clause)
            return
        self._second_thoughts |= {name: clause for name in ("correction", "afterthought") if name in claims}
        flags, portion = frozenset((*claims, *self._second_thoughts)), portion_of(clause)
        news = [claim for claim in clause.claims if claim.type in _TOPICS]
        base = Statement(clause, clause.about, "trouble", portion, flags)
        if "transit" in claims:
            self._add_transit(clause, claims["transit"].all("duration")[0])
        if not news:
            self._add_without_news(base)
        for claim in news:
            if claim.read_by == "network" or (claim.read_by == "person" and len(news) > 1 and claim.all("quantity")):
                base = replace(base, portion=_portion([claim]))
            about = {"order": only_order, **self._about(clause, claim)}
            self._add_news(replace(base, about=about, topic=_TOPICS[claim.type]), claim)

    def _add_news(self, statement: Statement, claim: Claim) -> None:
        if statement.topic != "trouble":
            statement, self._second_thoughts = self._with_portion(statement), {}
        if not self._is_of_the_goods(statement, claim):
            return
        dates = [when for when in claim.all("when") if self._is_to_come(when, statement)]
        if claim.type == "reduced":
            self.statements += [statement, replace(statement, topic="cancelled", portion=Portion(rest=True))]
        elif duration := claim.first("duration"):
            self.statements.append(replace(statement, shift=shift_of(duration, earlier=claim.type == "sooner")))
        elif dates and statement.topic != "trouble":
            self.statements += (replace(statement, topic="date", when=when) for when in dates)
        elif statement.topic != "date" or "shipped" not in statement.flags:
            self.statements.append(replace(statement, topic="trouble") if statement.topic == "date" else statement)

    def _is_of_the_goods(self, statement: Statement, claim: Claim) -> bool:
        """Returns false for what may be an invoice's or a material's date, and doubts that unless it is plain."""
        clause, previous = statement.clause, self._previous
        if clause.explained_by == "person" or claim.read_by == "network":
            return True
        subject = previous if "refers_back" in statement.flags else None
        if makes(subject, "payment") or not (clause.explained_by or statement.about["order"]):
            return False
        if (
            statement.topic == "date"
            and not any(statement.about.values())
            and statement.chance_of_a_date < _NO_DELIVERY
        ):
            return False
        is_of_another = subject and makes(subject, *_OTHER_SUBJECTS) and not _records(subject)
        is_a_guess = claim.is_guess and claim.type == "cancelled" and not _records(clause)
        if is_of_another or is_a_guess or makes(self._heading, "payment"):
            self.doubted.append(clause)
            return False
        before = previous.candidates if previous and previous.sentence == clause.sentence else ()
        latest = max((day for value in before if value.type == "date" for day in value.days), default=date.min)
        if any(when.vague and when.days[0] < latest for when in claim.all("when")):  # "Not the 17th but the Friday"
            self.doubted.append(clause)
        return True

    def _is_to_come(self, when: CandidateValue, statement: Statement) -> bool:
        """The Friday of "it was shipped on Friday" is not the next, and "it has shipped today" is no new date."""
        if statement.topic == "on_time" and "ships" in statement.flags:
            return False
        is_today = when.days == (self.written_on,) and statement.flags.isdisjoint(("ships", "arrives"))
        is_all_today = when.days == (self.written_on,) and statement.portion == Portion() and not self._gives_transit
        has_left = "shipped" in statement.flags and (when.vague or is_all_today)
        return max(when.days) >= self.written_on and not is_today and not has_left

    def _with_portion(self, statement: Statement) -> Statement:
        """Returns the statement about the units that were named before it, or about the order's other lines."""
        undated, self._undated = self._undated, None
        if undated and statement.portion == Portion():
            statement = replace(statement, portion=undated.portion)
            items = _ids(undated.about.get("item", ()))
            if items and items != _ids(statement.about.get("item", ())):
                self.doubted.append(statement.clause)
        elif undated and statement.portion.rest and statement.topic == "cancelled":
            self.statements.append(replace(undated, topic="on_time", about=statement.about))
        elif undated and not (undated.portion.unknown or undated.portion == statement.portion):
            self.doubted += [undated.clause, statement.clause]
        is_of_other_lines = statement.portion == Portion(rest=True) and self._is_settled_whole(statement.about)
        if (is_of_other_lines or "whole_order" in statement.flags) and not _names(statement.clause, "line", "item"):
            return replace(statement, about={"order": statement.about["order"]})
        return statement

    def _is_settled_whole(self, about: About) -> bool:
        earlier = [other for other in self.statements if other.about == about and other.topic != "trouble"]
        return bool(earlier) and earlier[-1].portion == Portion()

    def _add_without_news(self, statement: Statement) -> None:
        """Notes a quantity, or applies the last news to the records of "same for PO 7" or "it concerns line 2"."""
        last = self.statements[-1] if self.statements and _names(statement.clause, *RECORD_TYPES) else None
        is_a_share = statement.flags & {"rest", "half", "part"}
        if (
            is_a_share
            and statement.clause.unknown_words
            and "reason" in statement.flags
            and not statement.portion.quantity
        ):
            self.doubted.append(statement.clause)  # "Half the fettlers are off" is no share of the order.
        elif "stock" in statement.flags or (is_a_share and not self._undated):
            self._undated = statement
        elif last and "likewise" in statement.flags:
            self.statements.append(replace(last, about=statement.about))
        elif last and "concerns" in statement.flags and not is_narrow(last.about):
            is_same_order = _ids(last.about["order"]) == _ids(statement.about.get("order", ()))
            self.statements[-1] = replace(last, about=statement.about) if is_same_order else last

    def _add_entry(self, clause: Clause) -> bool:
        """Gives a bare record in a list the news of the heading above it, and returns whether it is one."""
        last, heading = self.statements[-1] if self.statements else None, self._heading
        others = _letters(clause.text) - sum(_letters(record.text) for record in _records(clause))
        if not (last and heading and last.quote == heading.sentence and _records(clause)) or others > _LONGEST_JOINT:
            return False
        if any(claim.read_by == "network" for claim in last.clause.claims):  # It names each line itself.
            return False
        if "entry" not in last.flags:
            self.statements.pop()
        self.statements.append(replace(last, about=clause.about, flags=last.flags | {"entry"}))
        return True

    def _about(self, clause: Clause, claim: Claim) -> About:
        """Adds the first subjects of "the delivery of PO 1 and PO 2 is late", or the line that "that" means."""
        about = {name: claim.all(name) for name in RECORD_TYPES if claim.all(name)}
        if claim.read_by == "network":
            return about
        previous, records = self._previous, _records(clause)
        if previous and previous.sentence == clause.sentence and records and _records(previous):
            is_joined = 0 < records[0].start - _records(previous)[-1].end <= _LONGEST_JOINT + len(",  ")
            if is_joined and previous.explained_by and not makes(previous, "payment", *_TOPICS):
                about = {name: (*previous.about.get(name, ()), *named) for name, named in about.items()}
        if "correction" in self._second_thoughts and not records:
            changed = (other.about for other in reversed(self.statements) if other.topic in ("date", "shift"))
            if is_narrow(last_changed := next(changed, {})):
                return last_changed
        if makes(clause, "one_line") and not is_narrow(about):
            return {**(self._last_line or {"line": (_UNKNOWN_LINE,)}), **about}
        return about

    def _add_transit(self, clause: Clause, duration: CandidateValue) -> None:
        if self.statements and self.statements[-1].when and "ships" in self.statements[-1].flags:
            self.statements[-1] = replace(self.statements[-1], transit=shift_of(duration))
        else:
            self.doubted.append(clause)


def portion_of(clause: Clause) -> Portion:
    """Returns how much of a line the clause speaks of. Of two quantities, the larger is the whole."""
    return _portion(clause.claims)


def _portion(claims: Sequence[Claim]) -> Portion:
    types = {claim.type for claim in claims}
    counts = sorted((count for claim in claims for count in claim.all("quantity")), key=units_in)
    if not counts:
        is_unknown = "part" in types and types.isdisjoint(("rest", "half"))
        return Portion(share=0.5 if "half" in types else None, rest="rest" in types, unknown=is_unknown)
    out_of = units_in(counts[-1]) if len(counts) > 1 else None
    return Portion(units_in(counts[0]), out_of, rest="rest" in types, unit=counts[0].unit or counts[-1].unit)


def units_in(count: CandidateValue) -> float:
    """Returns a count's largest reading, so that "1.200 pieces" is twelve hundred."""
    return float(max(count.numbers))


def is_narrow(about: About) -> bool:
    return bool(about.get("line") or about.get("item"))


def makes(clause: Clause | None, *claim_types: str) -> bool:
    return clause is not None and any(claim.type in claim_types for claim in clause.claims)


def _letters(text: str) -> int:
    return sum(map(str.isalnum, text))


def _records(clause: Clause) -> list[CandidateValue]:
    return [candidate for candidate in clause.candidates if candidate.type in RECORD_TYPES]


def _names(clause: Clause, *types: str) -> bool:
    return any(candidate.type in types for candidate in clause.candidates)


def _ids(records: Sequence[CandidateValue]) -> set[str]:
    return {name for record in records for name in record.values}
