"""Gives a second opinion on each clause, by the topics that the classifier finds in it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from leeway.domain.readings import Claim, Clause
from leeway.extraction.claim_sets import ClaimSet, TopicSettings
from leeway.extraction.claim_values import (
    cautions_of,
    fill_values,
    has_unused_values,
    make_claim,
    positions_used,
    qualifiers_of,
)
from leeway.extraction.classifier import load_classifier
from leeway.extraction.clauses import ParsedClause

Chances = Mapping[str, float]

_NO_OPINION = 0.5
"""The share of new words in a clause at which the classifier says nothing. Another language has more."""
_BEARS_OUT_A_MODEL, _OUTWEIGHS_A_MODEL = 0.05, 0.8


def with_topics(read: Mapping[ParsedClause, Clause], claim_set: ClaimSet) -> dict[ParsedClause, Clause]:
    """Returns the rules' clauses with the classifier's claims, and explained or marked as it sees fit."""
    if (settings := claim_set.classifier) is None:
        return dict(read)
    classifier, in_text = load_classifier(claim_set.packages[-1], "clause"), _in_whole_text(read, claim_set, settings)
    may_explain = all(in_text[name] < limit for name, limit in settings.whole_text_below.items())
    worded = (clause for clause in read if clause.content and not _is_boilerplate(clause, read[clause]))
    new_shares = {clause: share for clause in worded if (share := classifier.new_share(clause.span.text)) < _NO_OPINION}
    chances: Mapping[ParsedClause, Chances] = {clause: classifier.chances(clause.span.text) for clause in new_shares}
    if settings.reads_whole_text:
        chances = _given_to_likeliest(in_text, chances)
    judged = dict(read)
    for clause, share in new_shares.items():
        opinion = _Opinion(clause, chances[clause], settings, may_explain and share < settings.new_words_below)
        judged[clause] = opinion.on(read[clause])
    return judged


def unless_doubted(read: Mapping[ParsedClause, Clause], claim_set: ClaimSet) -> dict[ParsedClause, Clause]:
    """Marks or hedges what a model read, where the classifier disagrees. A small model is often sure and wrong."""
    if (settings := claim_set.classifier) is None:
        return dict(read)
    in_text, judged = _in_whole_text(read, claim_set, settings), dict(read)
    is_worrying = any(in_text[name] >= limit for name, limit in settings.whole_text_below_for_a_model.items())
    for clause, result in read.items():
        if settings.reads_whole_text:
            claims = tuple(_hedged_if_unlikely(claim, claim_set, in_text) for claim in result.claims)
            judged[clause] = result = result.model_copy(update={"claims": claims})
        if result.explained_by == "model":
            chance = _Opinion(clause, result.chances, settings).chance_of_more(result.claims) if result.chances else 0
            if is_worrying or chance > _OUTWEIGHS_A_MODEL:
                judged[clause] = result.model_copy(update={"explained_by": None})
    return judged


def _hedged_if_unlikely(claim: Claim, claim_set: ClaimSet, in_text: Chances) -> Claim:
    topics = claim_set.claims[claim.type].topics if claim.read_by == "model" else ()
    if topics and in_text[topics[0]] < _BEARS_OUT_A_MODEL:
        return claim.model_copy(update={"qualifiers": tuple(sorted({*claim.qualifiers, "maybe"}))})
    return claim


def _in_whole_text(clauses: Iterable[ParsedClause], claim_set: ClaimSet, settings: TopicSettings) -> Chances:
    if "text" not in settings.units:
        return {}
    return load_classifier(claim_set.packages[-1], "text").overall(" ".join(clause.span.text for clause in clauses))


def _given_to_likeliest(in_text: Chances, by_clause: Mapping[ParsedClause, Chances]) -> dict[ParsedClause, Chances]:
    """Returns the text's chance of each topic as that of the clause where it is likeliest, and as 0 in the others."""
    highest = {topic: max((chances[topic] for chances in by_clause.values()), default=0) for topic in in_text}
    return {
        clause: {topic: chance * (chances[topic] == highest[topic]) for topic, chance in in_text.items()}
        for clause, chances in by_clause.items()
    }


def _is_boilerplate(clause: ParsedClause, by_rules: Clause) -> bool:
    return bool(by_rules.explained_by) and (clause.is_small_print or clause.is_signature)


@dataclass(frozen=True)
class _Opinion:
    clause: ParsedClause
    chances: Chances
    settings: TopicSettings
    may_explain: bool = False

    def on(self, by_rules: Clause) -> Clause:
        """It overrules the rules only where they passed over a word that they don't know."""
        likely, explained_by = self._likely_claims(by_rules.claims), by_rules.explained_by
        if explained_by and not by_rules.unknown_words:
            claims = (*by_rules.claims, *(claim for claim in likely if not self._has_news([claim])))
        else:
            claims = (*by_rules.claims, *likely)
            if not explained_by or self._has_news(likely):
                explained_by = "classifier" if self.may_explain and self._explains(claims) else None
            elif self._denies(claims) or self.chance_of_more(claims) > self.settings.doubted_above:
                explained_by = None
        return by_rules.model_copy(update={"claims": claims, "explained_by": explained_by, "chances": self.chances})

    def _explains(self, claims: Sequence[Claim]) -> bool:
        """A value that no claim uses keeps a clause with news or a record marked, and halves any other's limit."""
        clause, settings, chance = self.clause, self.settings, self.chance_of_more(claims)
        if any(claim.is_guess and clause.claim_set.claims[claim.type].serious for claim in claims):
            return False
        has_loose_values = has_unused_values(clause, positions_used(clause, claims))
        if self._has_news(claims):
            return not (has_loose_values or self._denies(claims)) and chance < settings.doubted_above
        if has_loose_values and clause.names:
            return False
        return "alarm" not in cautions_of(clause) and chance < settings.harmless_below / (2 if has_loose_values else 1)

    def _denies(self, claims: Sequence[Claim]) -> bool:
        definitions = (self.clause.claim_set.claims[claim.type] for claim in claims)
        is_denied = (self.chances[one.topics[0]] < one.doubted_below for one in definitions if one.doubted_below)
        return not self.settings.reads_whole_text and any(is_denied)

    def _likely_claims(self, made: Sequence[Claim]) -> list[Claim]:
        """Returns claims on the likely topics that none covers. Of those that take values, only the likeliest."""
        clause, definitions, covered = self.clause, self.clause.claim_set.claims, self._topics_of(made)
        likely = {
            name: self.chances[definition.topics[0]]
            for name, definition in definitions.items()
            if definition.made_above and definition.topics[0] not in covered
            if self.chances[definition.topics[0]] > definition.made_above
            if not clause.matcher.positions(*definition.unless)
        }
        claims: list[Claim] = []
        for name in sorted(likely, key=lambda name: -likely[name]):
            values = fill_values(clause, definitions[name], positions_used(clause, made))
            has_a_rival = definitions[name].values and any(definitions[claim.type].values for claim in claims)
            if values.is_complete and not values.undecided and not has_a_rival:
                claims.append(make_claim(clause, name, values, qualifiers_of(clause), "classifier"))
        return claims

    def chance_of_more(self, claims: Sequence[Claim]) -> float:
        """Returns the highest chance of a watched topic or group that the claims don't account for."""
        settings, covered = self.settings, self._topics_of(claims)
        covered.update(name for name, topics in settings.groups.items() if covered.intersection(topics))
        watched = {*settings.watched, *(() if self._has_news(claims) else settings.watched_without_news)}
        return max((self.chances[name] for name in watched - covered), default=0.0)

    def _has_news(self, claims: Sequence[Claim]) -> bool:
        return any(self.clause.claim_set.matters(claim.type) for claim in claims)

    def _topics_of(self, claims: Sequence[Claim]) -> set[str]:
        return {topic for claim in claims for topic in self.clause.claim_set.claims[claim.type].topics}
