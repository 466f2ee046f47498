"""What was read in a text: its clauses, what each claims, and the values that a claim means."""

from collections.abc import Iterator, Mapping
from datetime import date
from decimal import Decimal
from typing import Literal

from pydantic import Field

from leeway.domain.addresses import Address
from leeway.domain.base import Record

ReadBy = Literal["rules", "classifier", "network", "model", "person"]


class CandidateValue(Record):
    """An id, date, duration, quantity, amount or address that code found in a text."""

    type: str
    text: str
    """As it is written."""
    start: int = 0
    end: int = 0
    values: tuple[str, ...] = ()
    """Each that it could mean, the likeliest first: ISO dates, decimals or ids. None for an id that is not on record.

    Of a range, its upper end.
    """
    least: str | None = None
    """The lower end of a range."""
    units: tuple[str, ...] = ()
    """Each unit or currency that it could mean, the likeliest first."""
    vague: bool = False
    """It leaves something out: "a few days" its number, "Friday" its week."""
    is_no_news: bool = Field(False, exclude_if=lambda is_no_news: not is_no_news)
    """It is past, or only repeats a record, so that a clause is explained even if no claim uses it."""
    address: Address | None = None
    """The parts of an address or a place."""

    @property
    def value(self) -> str | None:
        """Returns what it means, or None unless that is exactly one thing."""
        return self.values[0] if len(self.values) == 1 else None

    @property
    def unit(self) -> str | None:
        return self.units[0] if self.units else None

    @property
    def days(self) -> tuple[date, ...]:
        return tuple(map(date.fromisoformat, self.values))

    @property
    def numbers(self) -> tuple[Decimal, ...]:
        return tuple(map(Decimal, self.values))


class Claim(Record):
    """One thing that a clause says."""

    type: str
    values: Mapping[str, tuple[CandidateValue, ...]] = Field(default_factory=dict)
    """By the name that its claim set gives each. It includes the records that the clause is about."""
    qualifiers: tuple[str, ...] = ()
    """Which of `not`, `if`, `maybe` and `question` apply to it."""
    read_by: ReadBy = "rules"

    @property
    def is_guess(self) -> bool:
        """No cue stands behind it, so a qualifier in its clause may mean anything."""
        return self.read_by in ("classifier", "model")

    def all(self, name: str) -> tuple[CandidateValue, ...]:
        return self.values.get(name, ())

    def first(self, name: str) -> CandidateValue | None:
        return next(iter(self.all(name)), None)


class Passage(Record):
    """A stretch of one writer's text: a subject, a body, an inline answer, an attachment or a table's row."""

    text: str
    is_context: bool = False
    """It may name what later passages are about, and claims nothing: a reply's subject, or quoted text."""
    claims: tuple[Claim, ...] | None = None
    """What it claims by its form, as a table's row or a line of a carrier's template does. It is then one clause."""
    needs_person: bool = False
    """What it claims counts only when a person says so: a covering note, a scan, or why a file could not be read."""


class Clause(Record):
    passage: int
    """The index of its passage, from whose start its offsets and those of its candidates count."""
    start: int
    end: int
    text: str
    sentence: str
    """The whole sentence, to quote."""
    candidates: tuple[CandidateValue, ...] = ()
    about: Mapping[str, tuple[CandidateValue, ...]] = Field(default_factory=dict)
    """The records that it is about, by type: those that it names, or else those that were named last."""
    claims: tuple[Claim, ...] = ()
    explained_by: ReadBy | None = None
    """Null where some of it is not accounted for, even if it has claims. A person must then read it."""
    unknown_words: tuple[str, ...] = Field((), exclude=True)
    """Those in no list of the rules, in lower case. They are not stored."""
    cautions: frozenset[str] = Field(frozenset(), exclude=True)
    """If the rules left it: its qualifiers, and `alarm` for a word that is never harmless. They are not stored."""
    chances: Mapping[str, float] = Field(default_factory=dict, exclude=True)
    """The classifier's, by topic, if it has an opinion. They are not stored."""

    @property
    def place(self) -> tuple[int, int]:
        """Tells it from the text's other clauses, and sorts them."""
        return self.passage, self.start


class CorrectedClaim(Record):
    type: str
    values: Mapping[str, tuple[str, ...]] = Field(default_factory=dict)
    """Each as a person typed it, or as the text has it."""
    qualifiers: tuple[Literal["not", "if", "maybe", "question"], ...] = ()


class Correction(Record):
    """What a person says that a clause claims. With no claims, it says nothing that matters."""

    claim_set: str
    sentence: str
    clause: str
    claims: tuple[CorrectedClaim, ...] = ()
    kept: tuple[Claim, ...] = ()
    """The claims that were read there, and that stay as they are."""
    explained_by: ReadBy | None = "person"
    """Otherwise it holds what a model read in a clause that the person left alone, so that none is asked again."""
    writer: str | None = None
    occurrence: int | None = None
    """Which of the writer's clauses with these words it is, from 0. Null for all of them, whoever wrote them."""


class Reading(Record):
    """One writer's text, read for one claim set."""

    claim_set: str
    passages: tuple[Passage, ...]
    candidates: tuple[tuple[CandidateValue, ...], ...]
    """Those of each passage. With them, the text can be read again when the records that it names are gone."""
    clauses: tuple[Clause, ...]
    writer: str | None = None
    model_fault: str | None = None
    """Why a model that is set up gave no answer."""
    is_over_budget: bool = False
    """That was for want of budget, which is no failure."""

    @property
    def unexplained(self) -> tuple[Clause, ...]:
        return tuple(clause for clause in self.clauses if clause.explained_by is None)

    @property
    def used_model(self) -> bool:
        by_model = (claim.read_by == "model" for _, claim in self.claims())
        return any(by_model) or any(clause.explained_by == "model" for clause in self.clauses)

    def claims(self, *types: str) -> Iterator[tuple[Clause, Claim]]:
        """Yields the claims of those types, or of all, in the text's order, each with its clause."""
        for clause in self.clauses:
            yield from ((clause, claim) for claim in clause.claims if not types or claim.type in types)
