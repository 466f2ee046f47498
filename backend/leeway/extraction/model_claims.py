"""Asks a model about the clauses that the rules left. It answers yes or no, and picks candidates by number."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from leeway.domain.readings import Clause, Passage
from leeway.extraction.claim_sets import ClaimDefinition, ClaimSet
from leeway.extraction.claim_values import (
    could_make,
    fill_values,
    has_unused_values,
    make_claim,
    positions_used,
    qualifiers_of,
)
from leeway.extraction.clauses import ParsedClause
from leeway.extraction.words import Positions
from leeway.llm.calls import CaseVersion
from leeway.llm.closed_questions import NO, UNSURE, YES, ClosedQuestion, answer_questions, quoted
from leeway.llm.runtime import ModelRuntime

Key = TypeVar("Key")

MOST_CLAUSES = 25
MOST_CHARACTERS = 8_000
"""Clauses past either limit are left to a person."""
_MOST_CANDIDATES = 8


@dataclass(frozen=True)
class ModelReader:
    claim_set: ClaimSet
    passages: Sequence[Passage]
    runtime: ModelRuntime
    charged_to: CaseVersion

    async def explain(self, read: Mapping[ParsedClause, Clause]) -> dict[ParsedClause, Clause]:
        """Returns the unexplained clauses, with what the model adds. It removes no claim. Raises `NoAnswer`.

        Each clause is first asked whether it says anything. Then each claim is asked of the whole text, and of the
        clauses that do. If the text may make a claim that no clause is found to make, the model has explained nothing.
        """
        clauses = [clause for clause in read if not read[clause].explained_by and self._is_shown(clause)][:MOST_CLAUSES]
        harmless = await self._harmless(clauses)
        open_clauses = [
            clause
            for clause in clauses
            if clause not in harmless or has_unused_values(clause, positions_used(clause, read[clause].claims))
        ]
        has_claims = any(map(self._has_claims, read.values()))
        in_text, in_clause = await self._ask_claims(clauses, open_clauses, has_claims=has_claims)
        added = {clause: await self._add_claims(clause, read[clause], in_clause) for clause in clauses}
        if self.claim_set.model_claims_stay_marked:
            return added | {clause: _explained(added[clause]) for clause in clauses if clause not in open_clauses}
        made = {claim.type for clause in (*read.values(), *added.values()) for claim in clause.claims}
        if any(self._must_be_found(name, answer) for name, answer in in_text.items() if name not in made):
            return added
        doubted = {
            clause for (clause, name), answer in in_clause.items() if self._is_doubt(name, answer, added[clause])
        }
        for clause, result in added.items():
            says_nothing = clause in harmless and not (clause in open_clauses and self._has_claims(result))
            if clause not in doubted and (says_nothing or _is_confirmed(clause, result, in_clause)):
                added[clause] = _explained(result)
        return added

    async def _harmless(self, clauses: Sequence[ParsedClause]) -> Sequence[ParsedClause]:
        answers = await self._ask({clause: _about(clause, self.claim_set.anything_else) for clause in clauses})
        return [clause for clause in clauses if answers[clause] == NO]

    async def _ask_claims(
        self, clauses: Sequence[ParsedClause], open_clauses: Sequence[ParsedClause], *, has_claims: bool
    ) -> tuple[dict[str, str], dict[tuple[ParsedClause, str], str]]:
        """Returns the answers about each claim: for the whole text, and then for each clause that may make it.

        Where claims stay marked, a text that has none is asked for the routine ones in its harmless clauses too.
        """
        questions, asked_of = {}, {}
        for name, definition in self.claim_set.claims.items():
            stay_marked = self.claim_set.model_claims_stay_marked
            in_any_clause = not (has_claims or definition.serious) if stay_marked else definition.serious
            possible = [
                clause for clause in (clauses if in_any_clause else open_clauses) if could_make(clause, definition)
            ]
            if definition.question and possible:
                questions[name] = ClosedQuestion(definition.question)
                asked_of[name] = [clause for clause in possible if stay_marked or clause in open_clauses]
        in_text = await self._ask(questions)
        suspected = [name for name, answer in in_text.items() if answer != NO]
        in_clause = {
            (clause, name): _about(clause, questions[name].text)
            for clause in clauses
            for name in suspected
            if clause in asked_of[name]
        }
        return in_text, await self._ask(in_clause)

    def _has_claims(self, clause: Clause) -> bool:
        return any(self.claim_set.matters(claim.type) for claim in clause.claims)

    async def _add_claims(
        self, clause: ParsedClause, by_rules: Clause, answers: Mapping[tuple[ParsedClause, str], str]
    ) -> Clause:
        claims = list(by_rules.claims)
        for claim_type, definition in self.claim_set.claims.items():
            if answers.get((clause, claim_type)) != YES or any(claim.type == claim_type for claim in claims):
                continue
            taken = positions_used(clause, claims)
            values = fill_values(clause, definition, taken)
            if values.undecided:
                values = fill_values(
                    clause, definition, taken, await self._pick(clause, definition, values.undecided, taken)
                )
            if values.is_complete:
                claims.append(make_claim(clause, claim_type, values, qualifiers_of(clause), "model"))
        return by_rules.model_copy(update={"claims": tuple(claims)})

    async def _pick(
        self, clause: ParsedClause, definition: ClaimDefinition, undecided: Sequence[str], taken: Positions
    ) -> dict[str, Positions]:
        """Returns the candidate that the model picks for each value of a type that the rules could not settle."""
        types, picks = {definition.values[name].type for name in undecided}, dict[str, Positions]()
        for name, slot in sorted(definition.values.items(), key=lambda entry: not entry[1].required):
            free = [at for at, value in clause.values.items() if value.type == slot.type and at not in taken]
            if slot.question and slot.type in types and 0 < len(free) <= _MOST_CANDIDATES:
                numbered = {str(number): at for number, at in enumerate(free, 1)}
                listed = (f"{number}: {quoted(clause.values[at].text)}" for number, at in numbered.items())
                question = _about(clause, "\n".join([slot.question, *listed, "0: none of these"]), (*numbered, "0"))
                if (answer := (await self._ask({name: question}))[name]) in numbered:
                    picks[name] = frozenset([numbered[answer]])
                    taken |= picks[name]
        return picks

    def _must_be_found(self, claim_type: str, answer: str) -> bool:
        return answer == YES or (answer == UNSURE and self.claim_set.claims[claim_type].serious)

    def _is_doubt(self, claim_type: str, answer: str, clause: Clause) -> bool:
        return self._must_be_found(claim_type, answer) and all(claim.type != claim_type for claim in clause.claims)

    def _is_shown(self, clause: ParsedClause) -> bool:
        before = sum(len(passage.text) + 2 for passage in self.passages[: clause.passage] if _is_prose(passage))
        return before + clause.sentence.end <= MOST_CHARACTERS

    async def _ask(self, questions: Mapping[Key, ClosedQuestion]) -> dict[Key, str]:
        text = "\n\n".join(passage.text for passage in self.passages if _is_prose(passage))[:MOST_CHARACTERS]
        document = f"{self.claim_set.document}\n{quoted(text)}"
        answers = await answer_questions(self.runtime, self.charged_to, document, list(questions.values()))
        return dict(zip(questions, answers, strict=True))


def _explained(clause: Clause) -> Clause:
    return clause.model_copy(update={"explained_by": "model"})


def _is_prose(passage: Passage) -> bool:
    return not passage.is_context and passage.claims is None


def _about(clause: ParsedClause, question: str | None, options: tuple[str, ...] = (YES, NO)) -> ClosedQuestion:
    return ClosedQuestion(f"Only these words: {quoted(clause.span.text)}\n{question}", options)


def _is_confirmed(clause: ParsedClause, result: Clause, answers: Mapping[tuple[ParsedClause, str], str]) -> bool:
    """Returns whether the model bears out one of the clause's claims, denies none, and they use all its values."""
    verdicts = {answers.get((clause, claim.type)) for claim in result.claims}
    return (
        YES in verdicts and NO not in verdicts and not has_unused_values(clause, positions_used(clause, result.claims))
    )
