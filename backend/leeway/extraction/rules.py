"""Makes the claims that a clause's own words show, and says whether they account for all of it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import inf

from leeway.domain.readings import Claim, Clause
from leeway.extraction.claim_sets import ClaimDefinition
from leeway.extraction.claim_values import (
    WORD_QUALIFIERS,
    cautions_of,
    could_make,
    fill_values,
    has_unused_values,
    make_claim,
    match_cues,
    qualifiers_of,
)
from leeway.extraction.clauses import ParsedClause
from leeway.extraction.words import Positions, Word

_AFTER_WEIGHT = 3


def explain_by_rules(clauses: Sequence[ParsedClause]) -> dict[ParsedClause, Clause]:
    """Returns each clause with its claims. A heading is explained by the entries under it."""
    read = {}
    for parsed in clauses:
        read[parsed] = _explain(parsed)
        if (lead := parsed.lead) and not read[parsed].claims and (parsed.values or not _has_claims(read, lead)):
            completed = _explain(_with_words_of(lead, parsed))
            if completed.claims:
                read[parsed] = completed.model_copy(update={"candidates": read[parsed].candidates})
            if completed.claims and lead in read and not (read[lead].claims or lead.values):
                read[lead] = read[lead].model_copy(update={"explained_by": completed.explained_by})
    return read


def _has_claims(read: Mapping[ParsedClause, Clause], clause: ParsedClause) -> bool:
    return clause in read and bool(read[clause].claims) and not clause.sentence.text.endswith((":", "\uff1a"))


def _explain(clause: ParsedClause) -> Clause:
    rules = _ClauseRules(clause)
    for claim_type, definition in clause.claim_set.claims.items() if not clause.is_small_print else ():
        rules.try_claim(claim_type, definition)
    return rules.result()


class _ClauseRules:
    """Tries each claim on one clause, and keeps account of the words that they use."""

    def __init__(self, clause: ParsedClause) -> None:
        self._clause, self._claim_set = clause, clause.claim_set
        self._says_nothing = _says_nothing(clause)
        self._claims: list[Claim] = []
        self._cued: Positions = frozenset()
        """The words of every cue that matched, even where the rules then abstained."""
        self._used: Positions = frozenset()
        """The cues and values of the claims that were made."""
        self._allowed: Positions = frozenset()
        """Any "not", "if" or "maybe" that those claims allow."""
        self._taken: Positions = frozenset()
        """Their values alone."""
        self._may_be_serious = False
        """The rules abstained on a serious claim, whose words may all be ordinary."""

    def try_claim(self, claim_type: str, definition: ClaimDefinition) -> None:
        clause = self._clause
        if not self._applies(definition):
            return
        cue = match_cues(clause, definition.cues)
        self._cued |= cue
        shared = frozenset() if definition.only == "beside_others" else self._used | self._allowed
        if not cue - clause.courtesy - shared or clause.matcher.positions(*definition.unless) - clause.courtesy:
            return
        farther = _nearer_to_other_claims(clause, claim_type) if definition.nearest else frozenset()
        values = fill_values(clause, definition, self._taken | farther)
        qualifiers = qualifiers_of(clause, cue | values.cues)
        if not values.is_complete or values.undecided or not qualifiers <= set(definition.allows):
            self._may_be_serious |= definition.serious
            return
        self._claims.append(make_claim(clause, claim_type, values, qualifiers, "rules"))
        self._used |= cue | values.cues | values.used
        self._allowed |= clause.matcher.positions(*(f"<{name}>" for name in qualifiers if name in WORD_QUALIFIERS))
        self._taken |= values.used

    def result(self) -> Clause:
        matcher = self._clause.matcher
        left_over = self._clause.content - self._used - self._allowed - matcher.positions("<ordinary>")
        unknown = [matcher.words[at] for at in sorted(left_over) if not matcher.is_form_of(at, "ordinary")]
        name = self._name_among(unknown)
        is_explained = self._is_explained(
            left_over, unknown_size=sum(word.size for word in unknown if word is not name)
        )
        claims = (claim for claim in self._claims if is_explained or self._claim_set.claims[claim.type].only != "alone")
        return self._clause.to_clause().model_copy(
            update={
                "claims": tuple(claims),
                "explained_by": "rules" if is_explained else None,
                "unknown_words": tuple(word.key for word in unknown),
                "cautions": frozenset() if is_explained else cautions_of(self._clause),
            }
        )

    def _name_among(self, unknown: Sequence[Word]) -> Word | None:
        matcher = self._clause.matcher
        phrases = (phrase for claim in self._claims for phrase in self._claim_set.claims[claim.type].named_after)
        following = {match[-1] + 1 for phrase in phrases for match in matcher.matches(phrase)}
        return next((word for at, word in enumerate(matcher.words) if at in following and word in unknown), None)

    def _applies(self, definition: ClaimDefinition) -> bool:
        if self._claim_set.trouble and not could_make(self._clause, definition):
            return False
        if definition.only == "alone":
            return not (self._claims or self._says_nothing)
        return definition.only is None or bool(self._claims)

    def _is_explained(self, left_over: Positions, unknown_size: float) -> bool:
        clause = self._clause
        if clause.is_small_print:
            return True
        if self._claim_set.trouble:
            return not (self._has_trouble(unknown_size) or has_unused_values(clause, self._taken))
        if self._may_be_serious:
            return False
        if not self._claims:
            return self._says_nothing
        has_an_unused_cue = not self._cued.isdisjoint(left_over)
        is_known = unknown_size <= self._most_unknown_words() and not has_an_unused_cue
        return is_known and not has_unused_values(clause, self._taken)

    def _most_unknown_words(self) -> int:
        definitions = [self._claim_set.claims[claim.type] for claim in self._claims]
        if any(definition.anchors and not match_cues(self._clause, definition.anchors) for definition in definitions):
            return 0
        limits = (definition.unknown_words for definition in definitions)
        return max(self._claim_set.unknown_words if limit is None else limit for limit in limits)

    def _has_trouble(self, unknown_size: float) -> bool:
        """Returns whether it has words of trouble that no claim uses, or more unknown words than it may have."""
        clause = self._clause
        trouble = match_cues(clause, self._claim_set.trouble) - self._used - clause.courtesy - clause.candidates.keys()
        limits = (self._claim_set.claims[claim.type].unknown_words for claim in self._claims)
        usual = inf if self._claims or self._says_nothing else self._claim_set.unknown_words
        return bool(trouble) or unknown_size > min((limit for limit in limits if limit is not None), default=usual)


def _nearer_to_other_claims(clause: ParsedClause, claim_type: str) -> Positions:
    """Returns the candidates that another `nearest` claim should have. A cue before one outweighs a cue after it."""
    rivals = [
        (name, slot.type, match_cues(clause, definition.cues) - clause.candidates.keys())
        for name, definition in clause.claim_set.claims.items()
        if definition.nearest and could_make(clause, definition)
        for slot in definition.values.values()
    ]
    farther = set()
    for at, value in clause.values.items():
        distances = {
            name: min(at - word if word < at else _AFTER_WEIGHT * (word - at) for word in cue)
            for name, value_type, cue in rivals
            if cue and value_type == value.type
        }
        if distances and min(distances, key=distances.__getitem__) != claim_type:
            farther.add(at)
    return frozenset(farther)


def _says_nothing(clause: ParsedClause) -> bool:
    """Returns whether it is only filler, courtesy, the names of records, or a signature."""
    if clause.is_signature:
        return not any(value.type in ("date", "duration", "money") for value in clause.values.values())
    is_open_question = "question" in clause.qualifiers and not clause.courtesy
    return not (clause.content or is_open_question or has_unused_values(clause, frozenset()))


def _with_words_of(lead: ParsedClause, clause: ParsedClause) -> ParsedClause:
    """Returns the clause as if it repeated the lead's words, without the lead's own candidates."""
    words = [*(word for word in lead.matcher.words if not word.candidate), *clause.matcher.words]
    sentence = clause.matcher.over([*lead.sentence_matcher.words, *clause.sentence_matcher.words])
    qualifiers = clause.qualifiers | (lead.qualifiers - {"question"})
    matcher = lead.matcher.over(words)
    return replace(clause, matcher=matcher, sentence_matcher=sentence, qualifiers=qualifiers, is_signature=False)
