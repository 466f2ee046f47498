"""Reads prose for a claim set: by rules and a classifier, then any model, with a person's corrections over all."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from leeway.domain.errors import RefusedInput
from leeway.domain.readings import CandidateValue, Claim, Clause, CorrectedClaim, Correction, Passage, Reading
from leeway.extraction.candidates import Finder
from leeway.extraction.claim_sets import ClaimSet, ValueSlot
from leeway.extraction.claim_values import values_of
from leeway.extraction.clauses import ParsedClause, parse_clauses
from leeway.extraction.model_claims import ModelReader
from leeway.extraction.rules import explain_by_rules
from leeway.extraction.topic_claims import unless_doubted, with_topics
from leeway.llm.calls import CaseVersion
from leeway.llm.errors import NoAnswer
from leeway.llm.runtime import ModelRuntime

MOST_CHARACTERS = 30_000
"""Of one writer's prose. What follows is one unexplained clause. Passages with a form don't count."""
_QUOTED_CHARACTERS = 200


@dataclass(frozen=True)
class ProseReader:
    """Reads one writer's passages. Its work by rules is done once, however often it is asked for."""

    claim_set: ClaimSet
    passages: Sequence[Passage]
    find: Finder
    corrections: Sequence[Correction] = ()
    writer: str | None = None

    def by_rules(self) -> Reading:
        return self._reading(self._explained)

    async def read(self, runtime: ModelRuntime, charged_to: str) -> Reading:
        """Returns the reading with all that a model can add. If the model fails, it says why and adds nothing.

        `charged_to` is the id of the artifact or case against whose budget the calls count.
        """
        explained = await asyncio.to_thread(lambda: self._explained)
        if not runtime.models["reader"]:
            return self._reading(explained)
        reader = ModelReader(self.claim_set, self.passages, runtime, CaseVersion(case_id=charged_to, version=1))
        try:
            by_model = await reader.explain(explained)
        except NoAnswer as failure:
            fault = {"model_fault": failure.fault.reason, "is_over_budget": failure.fault.status == "over_budget"}
            return self._reading(explained).model_copy(update=fault)
        return self._reading(unless_doubted(explained | by_model, self.claim_set))

    @cached_property
    def _within_limit(self) -> list[Passage]:
        """The passages, cut short so that each fits in what earlier ones leave of the limit. Context has its own."""
        passages, left = [], {True: MOST_CHARACTERS, False: MOST_CHARACTERS}
        for passage in self.passages:
            if passage.claims is None:
                passage = passage.model_copy(update={"text": passage.text[: left[passage.is_context]]})
                left[passage.is_context] -= len(passage.text)
            passages.append(passage)
        return passages

    @cached_property
    def _candidates(self) -> tuple[tuple[CandidateValue, ...], ...]:
        return tuple(tuple(self.find(passage.text)) if passage.claims is None else () for passage in self._within_limit)

    @cached_property
    def _explained(self) -> dict[ParsedClause, Clause]:
        parsed = parse_clauses(self._within_limit, self._candidates, self.claim_set)
        own = [clause for clause in parsed if not self.passages[clause.passage].is_context]
        read = with_topics(explain_by_rules(own), self.claim_set)
        return dict(zip(read, self._corrected(read.values()), strict=True))

    def _reading(self, explained: Mapping[ParsedClause, Clause]) -> Reading:
        clauses = map(self._left_to_person, (*explained.values(), *self._corrected(self._unparsed_clauses())))
        return Reading(
            claim_set=self.claim_set.name,
            passages=tuple(self._within_limit),
            candidates=self._candidates,
            clauses=tuple(sorted(clauses, key=lambda clause: clause.place)),
            writer=self.writer,
        )

    def _left_to_person(self, clause: Clause) -> Clause:
        """Returns the clause unexplained and without claims, if its passage needs a person and it says anything."""
        passage = self.passages[clause.passage]
        says_anything = clause.claims or clause.explained_by == "classifier" or passage.claims is not None
        if passage.needs_person and clause.explained_by != "person" and says_anything:
            return clause.model_copy(update={"claims": (), "explained_by": None})
        return clause

    def _unparsed_clauses(self) -> Iterator[Clause]:
        """Yields a clause for each passage that has a form, and for the start of any text past the limit."""
        for index, (passage, kept) in enumerate(zip(self.passages, self._within_limit, strict=True)):
            end = len(kept.text)
            if passage.claims is not None:
                text, claims = passage.text, passage.claims
                yield Clause(
                    passage=index, start=0, end=end, text=text, sentence=text, claims=claims, explained_by="rules"
                )
            elif not passage.is_context and (rest := passage.text[end:].strip()[:_QUOTED_CHARACTERS]):
                yield Clause(passage=index, start=end, end=end, text=rest, sentence=rest)

    @cached_property
    def _corrections(self) -> dict[tuple[str, str, int | None], Correction]:
        return {
            (correction.sentence, correction.clause, correction.occurrence): correction
            for correction in self.corrections
            if correction.claim_set == self.claim_set.name
            and (correction.occurrence is None or correction.writer == self.writer)
        }

    def _corrected(self, clauses: Iterable[Clause]) -> Iterator[Clause]:
        seen = Counter[tuple[str, str]]()
        for clause in clauses:
            words = (clause.sentence, clause.text)
            if correction := self._corrections.get((*words, seen[words])) or self._corrections.get((*words, None)):
                claims = (*correction.kept, *(self._typed_claim(claim, clause) for claim in correction.claims))
                clause = clause.model_copy(update={"claims": claims, "explained_by": correction.explained_by})
            seen[words] += 1
            yield clause

    def _typed_claim(self, claim: CorrectedClaim, clause: Clause) -> Claim:
        """Returns the claim that a person gave. Raises `RefusedInput` if it is not whole, or a value can't be read."""
        if claim.type not in self.claim_set.claims:
            raise RefusedInput(f"There is no claim named “{claim.type}”.")
        values, slots = {}, self.claim_set.slots(claim.type)
        if unknown := claim.values.keys() - slots.keys():
            raise RefusedInput(f"“{self.claim_set.claims[claim.type].label}” has no value named “{min(unknown)}”.")
        for name, slot in slots.items():
            if typed := [text.strip() for text in claim.values.get(name, ()) if text.strip()]:
                values[name] = tuple(self._typed_value(text, slot, clause) for text in typed)
            elif name not in claim.values and name in clause.about:
                values[name] = clause.about[name]
            elif slot.required:
                raise RefusedInput(f"“{self.claim_set.claims[claim.type].label}” needs a value for “{slot.label}”.")
            if len(typed) > 1 and not slot.many:
                raise RefusedInput(f"“{slot.label}” takes one value.")
        return Claim(type=claim.type, values=values, qualifiers=claim.qualifiers, read_by="person")

    def _typed_value(self, text: str, slot: ValueSlot, clause: Clause) -> CandidateValue:
        """Returns the text's own candidate with those words, or else the one in them. An id may lack its label."""
        claimed = values_of(clause.claims)
        written = (*claimed, *clause.candidates, *(candidate for some in self._candidates for candidate in some))
        same = [candidate for candidate in written if (candidate.type, candidate.text) == (slot.type, text)][:1]
        for candidates in (same, self.find(text), self.find(f"{slot.type} {text}")):
            fitting = [candidate for candidate in candidates if candidate.type == slot.type]
            if len(fitting) == 1 and fitting[0].values:
                return fitting[0]
        raise RefusedInput(f"“{text}” could not be read as one value for “{slot.label}”.")
