"""Reads the kept test cases again, without their corrections, and compares the result with what people said."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Literal

from leeway.domain.base import Record
from leeway.domain.readings import CandidateValue, Claim, Clause, Reading
from leeway.extraction.claim_sets import ClaimSet
from leeway.extraction.reading import ProseReader
from leeway.extraction.review.kept_readings import KeptReading
from leeway.extraction.review.known_claim_sets import claim_set_named
from leeway.llm.runtime import ModelRuntime

ReplayVerdict = Literal["right", "marked", "silently_wrong"]


class ClaimDifference(Record):
    quotation: str
    claim: str


class ReplayedCase(Record):
    id: str
    title: str
    verdict: ReplayVerdict
    missed: tuple[ClaimDifference, ...]
    """What people said is claimed, in a clause that was neither read so nor marked."""
    wrong: tuple[ClaimDifference, ...]
    """What was read in an unmarked clause, and people did not say."""
    marked: tuple[str, ...]
    model_fault: str | None


class ClaimSetScore(Record):
    claim_set: str
    right: int
    marked: int
    silently_wrong: int
    differing: tuple[ReplayedCase, ...]
    """The cases that are not right, the silently wrong first."""


class ReplayRun(Record):
    model: str | None
    """Null for the rules alone."""
    model_faults: int
    """How many cases the model gave no answer on. They count as the rules read them."""
    claim_sets: tuple[ClaimSetScore, ...]


class ReplayReport(Record):
    cases: int
    runs: tuple[ReplayRun, ...]
    """That of the rules alone, and then any with a model."""


async def replay(
    cases: Iterable[KeptReading], runtime: ModelRuntime, after_each: Callable[[], None] = lambda: None
) -> ReplayRun:
    by_claim_set = defaultdict(list)
    for case in cases:
        reading = await stored_reader(case.reading).read(runtime, case.id)
        by_claim_set[case.reading.claim_set].append(_compare(case, reading))
        after_each()
    return ReplayRun(
        model=", ".join(config.model for config in runtime.models["reader"]) or None,
        model_faults=sum(bool(case.model_fault) for replayed in by_claim_set.values() for case in replayed),
        claim_sets=tuple(_score(name, replayed) for name, replayed in sorted(by_claim_set.items())),
    )


def stored_reader(reading: Reading) -> ProseReader:
    """Returns a reader of the same text, which finds the candidates that were found in it then."""
    candidates = dict(zip((passage.text for passage in reading.passages), reading.candidates, strict=True))
    claim_set = claim_set_named(reading.claim_set)
    return ProseReader(claim_set, reading.passages, lambda text: candidates.get(text, ()), writer=reading.writer)


def _score(claim_set: str, cases: Sequence[ReplayedCase]) -> ClaimSetScore:
    counts = Counter(case.verdict for case in cases)
    return ClaimSetScore(
        claim_set=claim_set,
        right=counts["right"],
        marked=counts["marked"],
        silently_wrong=counts["silently_wrong"],
        differing=tuple(case for verdict in ("silently_wrong", "marked") for case in cases if case.verdict == verdict),
    )


def _compare(case: KeptReading, reading: Reading) -> ReplayedCase:
    """Compares by position in the text, since a later release may cut it into other clauses.

    A clause that the person left marked has no known answer, and counts for nothing. Nor does one that they left as the
    network read it, since the network needs the order lines of that day.
    """
    expected, claim_set = case.reading, claim_set_named(reading.claim_set)
    unknown = [clause for clause in expected.clauses if clause.explained_by in (None, "network")]
    open_in_either = (*unknown, *reading.unexplained)
    marked = [clause.text for clause in reading.unexplained if not _overlaps(clause, unknown)]
    missed = _claims_only_in(expected, reading, open_in_either, claim_set)
    wrong = _claims_only_in(reading, expected, open_in_either, claim_set)
    return ReplayedCase(
        id=case.id,
        title=case.title,
        verdict="silently_wrong" if missed or wrong else "marked" if marked else "right",
        missed=missed,
        wrong=wrong,
        marked=tuple(marked),
        model_fault=reading.model_fault,
    )


def _claims_only_in(
    reading: Reading, other: Reading, left_out: Sequence[Clause], claim_set: ClaimSet
) -> tuple[ClaimDifference, ...]:
    """Returns the reading's claims that the other makes nowhere, apart from those in the clauses left out."""
    in_other = {_claim_text(claim, claim_set) for _, claim in other.claims()}
    return tuple(
        ClaimDifference(quotation=clause.text, claim=text)
        for clause, claim in reading.claims()
        if claim_set.matters(claim.type)
        and (text := _claim_text(claim, claim_set)) not in in_other
        and not _overlaps(clause, left_out)
    )


def _overlaps(clause: Clause, others: Iterable[Clause]) -> bool:
    return any(
        other.passage == clause.passage and other.start < clause.end and clause.start < other.end for other in others
    )


def _claim_text(claim: Claim, claim_set: ClaimSet) -> str:
    """Returns what the claim means, in words that are the same however its values were written."""
    definition = claim_set.claims.get(claim.type)
    values = (
        f"{name} {' and '.join(sorted(set(map(_value_text, candidates))))}"
        for name, candidates in sorted(claim.values.items())
        if candidates
    )
    return ", ".join([definition.label if definition else claim.type, *values, *sorted(claim.qualifiers)])


def _value_text(candidate: CandidateValue) -> str:
    """Returns its likeliest meaning."""
    value = " to ".join(filter(None, [candidate.least, *candidate.values[:1]])) or candidate.text
    return f"{value} {candidate.unit}" if candidate.unit else value
