"""Matches a claim's cues in a clause, and gives the claim its values and qualifiers. Rules and a model share this."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache

from leeway.domain.readings import CandidateValue, Claim, ReadBy
from leeway.extraction.claim_sets import ClaimDefinition
from leeway.extraction.clauses import ParsedClause
from leeway.extraction.words import Positions

WORD_QUALIFIERS = ("not", "if", "maybe")

_CUE_TERM = re.compile(r"(?:^|\s([+!-])\s)(.+?)(?=\s[+!-]\s|$)")


@dataclass(frozen=True)
class FilledValues:
    """The candidates that a claim takes from its clause."""

    positions: Mapping[str, Positions]
    """By the value's name."""
    cues: Positions
    undecided: tuple[str, ...]
    """The values that several candidates fit."""
    is_complete: bool

    @property
    def used(self) -> Positions:
        return frozenset().union(*self.positions.values())


def fill_values(
    clause: ParsedClause,
    definition: ClaimDefinition,
    taken: Positions = frozenset(),
    picks: Mapping[str, Positions] | None = None,
) -> FilledValues:
    """Gives each value the candidates that its cues single out, or else those left. `picks` settles some beforehand."""
    positions, cues, undecided = dict(picks or {}), frozenset[int](), []
    taken = taken.union(*positions.values())
    for name, slot in definition.values.items():
        if name in positions:
            continue
        fitting = frozenset(at for at, value in clause.values.items() if value.type == slot.type) - taken
        cued = match_cues(clause, slot.cues)
        fitting &= cued if slot.cues else fitting
        meanings = {(clause.values[at].values, clause.values[at].units) for at in fitting}
        if len(meanings) > 1 and not slot.many:
            undecided.append(name)
        elif fitting:
            positions[name], taken, cues = fitting, taken | fitting, cues | cued
    is_complete = all(positions.get(name) for name, slot in definition.values.items() if slot.required)
    return FilledValues(positions, cues, tuple(undecided), is_complete)


def make_claim(
    clause: ParsedClause, claim_type: str, values: FilledValues, qualifiers: Iterable[str], read_by: ReadBy
) -> Claim:
    own = {
        name: tuple(clause.values[at] for at in sorted(chosen)) for name, chosen in values.positions.items() if chosen
    }
    return Claim(type=claim_type, values=clause.about | own, qualifiers=tuple(sorted(qualifiers)), read_by=read_by)


def qualifiers_of(clause: ParsedClause, cue: Positions = frozenset()) -> set[str]:
    """Returns what qualifies the clause, apart from any words of the cue."""
    own = (name for name in WORD_QUALIFIERS if clause.matcher.positions(f"<{name}>") - cue - clause.courtesy)
    return {*own, *clause.qualifiers}


def cautions_of(clause: ParsedClause) -> frozenset[str]:
    """Returns its qualifiers, and `alarm` if it is shouted or has a word that no classifier may pass over."""
    lists = clause.claim_set.classifier.never_beside if clause.claim_set.classifier else ()
    is_shouted = clause.span.text.isupper() and sum(map(str.isalpha, clause.span.text)) > 1
    is_alarming = is_shouted or clause.matcher.positions(*lists) - clause.courtesy
    return frozenset((*qualifiers_of(clause), *(["alarm"] if is_alarming else [])))


def could_make(clause: ParsedClause, definition: ClaimDefinition) -> bool:
    """Returns whether the clause has a candidate of each type that the claim needs."""
    types = {value.type for value in clause.values.values()}
    return all(slot.type in types for slot in definition.values.values() if slot.required)


def values_of(claims: Iterable[Claim]) -> list[CandidateValue]:
    return [value for claim in claims for values in claim.values.values() for value in values]


def positions_used(clause: ParsedClause, claims: Iterable[Claim]) -> Positions:
    used = set(values_of(claims))
    return frozenset(at for at, value in clause.values.items() if value in used)


def has_unused_values(clause: ParsedClause, used: Positions) -> bool:
    unused = (value for at, value in clause.values.items() if at not in used)
    return any(value.type in clause.claim_set.must_use and not value.is_no_news for value in unused)


def match_cues(clause: ParsedClause, cues: Iterable[str]) -> Positions:
    """Returns the positions of the words that any of the cues match."""
    positions: set[int] = set()
    for cue in cues:
        needed = []
        for sign, phrase in _terms_of(cue):
            matched = (clause.sentence_matcher if sign == "-" else clause.matcher).positions(phrase)
            if bool(matched) == (sign in ("-", "!")):
                break
            needed.append(matched)
        else:
            positions.update(*needed)
    return frozenset(positions)


@cache
def _terms_of(cue: str) -> list[tuple[str, str]]:
    return _CUE_TERM.findall(cue)
