"""Turns the claims of a reading into facts: which supplier each is about, how sure it is, and its dates."""

from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from datetime import date
from typing import cast, get_args

from leeway.domain.readings import Claim, Clause, ReadBy, Reading
from leeway.domain.supplier_facts import Certainty, FactType, SupplierFact
from leeway.supply.supplier_facts.drafts import FactDraft, to_fact, with_draft, without_effects
from leeway.supply.supplier_facts.periods import FactPeriod, period_of

FACT_TYPES: tuple[FactType, ...] = get_args(FactType)
FACT_CLAIMS = (*FACT_TYPES, "reopening", "fact_denial")
"""A mail's reader leaves the claims of these types to `facts_in`, unless its own claims.toml defines them."""

_DATING_CLAIMS = ("period", "reopening", "no_supply")
_SIGNS_OF = {"no_supply": "closure", "money_trouble": "insolvency"}
_MOST_TELLING_FIRST = ("insolvency", "strike", "quality_hold", "ban", "closure")
_MOST_FACTS = 50
"""Of one text. `with_doubts` marks the clauses of any more."""


def facts_in(
    reading: Reading, supplier: str | None, written_on: date, *, types: Sequence[FactType] = FACT_TYPES
) -> list[SupplierFact]:
    """Returns the facts of those types that the reading gives about the supplier, in the text's order.

    With no supplier, as in a news item, each fact is about the one that was named last.
    """
    return [to_fact(draft, written_on) for draft in _drafts(reading, supplier, written_on, types)]


def with_doubts(reading: Reading, supplier: str | None, written_on: date) -> Reading:
    """Marks each guessed fact, and each clause that tells of a trouble or dates one and still leads to no fact.

    It may well be history, denied or about another company. But the words that say so are easily misread.
    """
    drafts = _drafts(reading, supplier, written_on, FACT_TYPES)
    heeded = {text for draft in drafts if draft.certainty != "past" for text in draft.sentences}

    def is_doubted(clause: Clause) -> bool:
        types = {claim.type for claim in clause.claims}
        is_lost = bool(types & {*FACT_TYPES, *_SIGNS_OF, *_DATING_CLAIMS}) or ("open_end" in types and not heeded)
        is_guessed = any(claim.is_guess and claim.type in FACT_TYPES for claim in clause.claims)
        return (is_guessed or (is_lost and clause.sentence not in heeded)) and clause.explained_by != "person"

    clauses = (
        clause.model_copy(update={"explained_by": None}) if is_doubted(clause) else clause for clause in reading.clauses
    )
    return reading.model_copy(update={"clauses": tuple(clauses)})


def _drafts(reading: Reading, supplier: str | None, written_on: date, types: Sequence[FactType]) -> list[FactDraft]:
    sentences: dict[tuple[int, str], set[str]] = defaultdict(set)
    for clause, claim in reading.claims():
        sentences[clause.passage, clause.sentence].add(claim.type)
    best_guess = _best_guess(reading)
    hedged_by = {claim.read_by for _, claim in reading.claims("hearsay", "doubt")}
    drafts: list[FactDraft] = []
    early: list[tuple[FactPeriod, Clause]] = []
    for clause, subject in _with_subjects(reading, supplier):
        beside = sentences[clause.passage, clause.sentence]
        for claim in clause.claims:
            last = drafts[-1] if drafts and drafts[-1].supplier == subject else None
            if claim.type == "fact_denial":
                drafts = [draft for draft in drafts if not _is_denied(draft, clause, claim)]
            elif subject is None or not _is_asserted(claim, best_guess):
                continue
            elif claim.type == "hearsay" and last and beside.isdisjoint((*FACT_TYPES, "money_trouble")):
                last.certainty = "possible" if last.claim.read_by != "person" else last.certainty
            elif claim.type in _DATING_CLAIMS and last and last.type != "recovery":
                last.add_period(period_of(claim, written_on), clause)
            elif claim.type in ("period", "reopening"):
                early.append((period_of(claim, written_on), clause))
            elif (fact_type := _SIGNS_OF.get(claim.type, claim.type)) in types:
                period, certainty = period_of(claim, written_on), _certainty(claim, beside, hedged_by)
                draft = FactDraft(
                    cast(FactType, fact_type), subject, clause, claim, certainty, period, [clause.sentence]
                )
                for earlier_period, earlier in early:
                    if _in_one_sentence(earlier, clause):
                        draft.add_period(earlier_period, earlier)
                drafts, early = with_draft(drafts, draft, written_on), []
    return (without_effects(drafts) or list(_restarts(reading, supplier, written_on, hedged_by)))[:_MOST_FACTS]


def _is_asserted(claim: Claim, best_guess: Claim | None) -> bool:
    """A guess already allows for any "not"."""
    if not claim.is_guess:
        return not {"not", "question"} & set(claim.qualifiers)
    return claim is best_guess


def _best_guess(reading: Reading) -> Claim | None:
    """Returns the one guess that counts, if the rules found no fact and no denial.

    A small model says yes to several kindred questions about one trouble, so only the most telling counts.
    """
    claims = [claim for _, claim in reading.claims(*FACT_TYPES, *_SIGNS_OF, "fact_denial")]
    if any(not claim.is_guess for claim in claims):
        return None
    if any(reading.claims("doubt")):
        claims = [claim for claim in claims if claim.read_by == "model"]
    is_over = any(claim.type == "recovery" for claim in claims)
    order = ("price_rise", "recovery") if is_over else (*_MOST_TELLING_FIRST, "price_rise", "delay", "capacity_cap")
    stated = (claim for name in order for claim in claims if claim.type == name and "question" not in claim.qualifiers)
    return next(stated, None)


def _restarts(reading: Reading, supplier: str | None, written_on: date, hedged_by: Set[ReadBy]) -> Iterator[FactDraft]:
    """Yields a recovery for each day on which work is to start again, for a text that names no stoppage of its own."""
    for clause, claim in reading.claims("reopening"):
        if supplier and claim.qualifiers in ((), ("maybe",)):
            period = FactPeriod(day=claim.all("reopens_on")[0].days[0])
            yield FactDraft(
                "recovery", supplier, clause, claim, _certainty(claim, set(), hedged_by), period, [clause.sentence]
            )


def _with_subjects(reading: Reading, supplier: str | None) -> Iterator[tuple[Clause, str | None]]:
    """Yields each clause with the supplier that it is about, or None where that is another company."""
    all_names = (value.values for clause in reading.clauses for value in clause.candidates if value.type == "supplier")
    named = next((names[0] for names in all_names if names), None)
    subject, previous = supplier, None
    for clause in reading.clauses:
        if previous is None or not _in_one_sentence(previous, clause):
            subject = supplier or named
        names = [name for value in clause.candidates if value.type == "supplier" for name in value.values]
        if names:
            named = supplier if supplier in names else names[0]
            subject = named if supplier in (None, named) else None
        if any(claim.type == "other_company" for claim in clause.claims) and not (supplier and supplier in names):
            subject = None
        is_typed = clause.explained_by == "person"
        yield clause, (supplier or subject) if is_typed else subject
        previous = clause


def _in_one_sentence(clause: Clause, other: Clause) -> bool:
    return (clause.passage, clause.sentence) == (other.passage, other.sentence)


def _is_denied(draft: FactDraft, clause: Clause, denial: Claim) -> bool:
    """A denial takes back a rumour, and whatever its own sentence has said so far."""
    is_typed = draft.claim.read_by == "person" and denial.read_by != "person"
    return not is_typed and (draft.certainty == "possible" or _in_one_sentence(draft.clause, clause))


def _certainty(claim: Claim, beside: Set[str], hedged_by: Set[ReadBy]) -> Certainty:
    """`beside` has the types of all the claims in its sentence, and `hedged_by` who found a hedge anywhere.

    The classifier judges the whole text. Beside a guess, any hearsay or a model's qualifier may be a hedge.
    """
    if "history" in beside:
        return "past"
    is_hedged = "hearsay" in beside or not {"maybe", "if"}.isdisjoint(claim.qualifiers)
    is_hedged |= bool(hedged_by) if claim.is_guess else claim.read_by != "person" and "classifier" in hedged_by
    is_hedged |= claim.read_by == "model" and bool(claim.qualifiers)
    return "possible" if is_hedged or claim.type == "money_trouble" else "confirmed"
