"""Turns a person's edits of a reading's clauses into the corrections with which the text is read again."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated

from pydantic import Field, StringConstraints

from leeway.domain.base import Input
from leeway.domain.errors import Conflict, NotAllowed
from leeway.domain.readings import Claim, Clause, CorrectedClaim, Correction, Reading
from leeway.domain.roles import Person, Role
from leeway.extraction.claim_sets import Qualifier
from leeway.extraction.review.known_claim_sets import claim_set_named

_Name = Annotated[str, StringConstraints(max_length=100, pattern=r"^\w+$")]
_TypedValue = Annotated[str, StringConstraints(strip_whitespace=True, max_length=500, pattern=r"^[^\x00]*$")]


class ClaimEdit(Input):
    type: _Name
    values: dict[_Name, Annotated[tuple[_TypedValue, ...], Field(max_length=100)]] = Field({}, max_length=30)
    """Each as the text has it, or typed. A record that is left out is the one that the clause is about."""
    qualifiers: tuple[Qualifier, ...] = Field((), max_length=4)


class ClauseEdit(Input):
    reading: int = Field(0, ge=0)
    clause: int = Field(ge=0)
    text: str
    """The clause's words, so that an edit is refused if the text has since been cut into other clauses."""
    claims: tuple[ClaimEdit, ...] | None = Field(None, max_length=20)
    """All that it claims. Null says that a person has read it, and that it holds nothing more than was read."""


class ClauseEdits(Input):
    clauses: tuple[ClauseEdit, ...] = Field(min_length=1, max_length=2000)

    @property
    def changes_claims(self) -> bool:
        return any(edit.claims is not None for edit in self.clauses)


def corrections_after(
    edits: ClauseEdits, readings: Sequence[Reading], earlier: Sequence[Correction], person: Person
) -> tuple[Correction, ...]:
    """Returns the earlier corrections with the edits' own. Raises `Conflict` for a clause that is not there.

    What a model or the network read in the other clauses is fixed too. So the text is read again at once, by rules
    alone, and nothing changes but what the person changed.
    """
    for edit in edits.clauses:
        clauses = readings[edit.reading].clauses if edit.reading < len(readings) else ()
        if edit.clause >= len(clauses) or clauses[edit.clause].text != edit.text:
            raise Conflict("The text has been read again since you opened it. Look at it once more.")
    by_position = {(edit.reading, edit.clause): edit for edit in edits.clauses}
    of_model, of_person = [], []
    for number, reading in enumerate(readings):
        is_by_network = any("network" in _readers(clause) for clause in reading.clauses)
        for index, (clause, unchanged) in enumerate(as_corrections(reading)):
            if own_edit := by_position.get((number, index)):
                of_person.append(_edited(unchanged, clause, own_edit))
                _require_authority(person, clause, of_person[-1])
            elif is_by_network or "model" in _readers(clause):
                of_model.append(unchanged)
    return tuple({_key(correction): correction for correction in (*of_model, *earlier, *of_person)}.values())


def as_corrections(reading: Reading) -> Iterator[tuple[Clause, Correction]]:
    """Yields each clause with the correction that would leave it as it is."""
    seen = Counter[tuple[str, str]]()
    for clause in reading.clauses:
        words = (clause.sentence, clause.text)
        unchanged = Correction(
            claim_set=reading.claim_set,
            sentence=clause.sentence,
            clause=clause.text,
            kept=clause.claims,
            explained_by=clause.explained_by,
            writer=reading.writer,
            occurrence=seen[words],
        )
        yield clause, unchanged
        seen[words] += 1


def _readers(clause: Clause) -> set[str | None]:
    return {clause.explained_by, *(claim.read_by for claim in clause.claims)}


def _edited(unchanged: Correction, clause: Clause, edit: ClauseEdit) -> Correction:
    if edit.claims is None:
        return unchanged.model_copy(update={"explained_by": "person"})
    kept, typed = [], []
    for given in edit.claims:
        if same := next((claim for claim in clause.claims if _is_same(given, claim)), None):
            kept.append(same)
        else:
            typed.append(CorrectedClaim(type=given.type, values=given.values, qualifiers=given.qualifiers))
    return unchanged.model_copy(update={"explained_by": "person", "kept": tuple(kept), "claims": tuple(typed)})


def _require_authority(person: Person, clause: Clause, correction: Correction) -> None:
    """Refuses to let a buyer take back a serious claim, since that could waive a review that needs a manager."""
    definitions = claim_set_named(correction.claim_set).claims
    for claim in clause.claims if not person.is_at_least(Role.MANAGER) else ():
        if claim not in correction.kept and claim.type in definitions and definitions[claim.type].serious:
            raise NotAllowed(f"Only a manager can change or remove “{definitions[claim.type].label}”.")


def _is_same(given: ClaimEdit, claim: Claim) -> bool:
    written = {name: [value.text for value in values] for name, values in claim.values.items()}
    is_same_claim = given.type == claim.type and set(given.qualifiers) == set(claim.qualifiers)
    return is_same_claim and _filled(given.values) == _filled(written)


def _filled(values: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    return {name: list(filter(None, texts)) for name, texts in values.items() if any(texts)}


def _key(correction: Correction) -> tuple[object, ...]:
    return correction.claim_set, correction.writer, correction.sentence, correction.clause, correction.occurrence
