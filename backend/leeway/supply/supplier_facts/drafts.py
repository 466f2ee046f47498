"""A fact while its text is being read: how claims that tell of one trouble are joined, and what the result says."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from leeway.domain.readings import CandidateValue, Claim, Clause
from leeway.domain.supplier_facts import STOPPAGES, CapPeriod, Certainty, FactType, SupplierFact
from leeway.domain.words import one_line
from leeway.extraction.candidates import shift_of
from leeway.extraction.claim_sets import load_claim_set
from leeway.extraction.words import WordMatcher, words_of
from leeway.supply.supplier_facts.periods import FactPeriod

_SHARED_CLAIMS = load_claim_set("supplier_facts", __package__)
_TROUBLE_LISTS: dict[FactType, str] = {
    "insolvency": "<fact_insolvency>",
    "ban": "<fact_ban>",
    "strike": "<fact_strike>",
    "quality_hold": "<fact_quality_hold>",
    "capacity_cap": "<fact_cap>",
}
_PERIOD_LISTS: dict[CapPeriod, str] = {"day": "<fact_daily>", "week": "<fact_weekly>", "month": "<fact_monthly>"}
_NEVER_FOR_ONE_ITEM = ("insolvency", "strike", "closure")
_LONGEST_QUOTE = 400
_MOST_DAYS, _MOST_UNITS, _MOST_PERCENT = 730, 1e12, 1000


@dataclass
class FactDraft:
    """A fact whose dates later clauses may still add to."""

    type: FactType
    supplier: str
    clause: Clause
    claim: Claim
    certainty: Certainty
    period: FactPeriod
    sentences: list[str]

    def add_period(self, period: FactPeriod, clause: Clause) -> None:
        self.period = self.period.completed_by(period)
        self.sentences.append(clause.sentence)


def with_draft(drafts: list[FactDraft], draft: FactDraft, written_on: date) -> list[FactDraft]:
    """Adds the draft, unless it tells more of the last one, as "the plant is shut" does after "there is a strike"."""
    last = drafts[-1] if drafts else None
    if last is None or (last.supplier, last.certainty == "past") != (draft.supplier, draft.certainty == "past"):
        return [*drafts, draft]
    if draft.type == "recovery" and last.type != "recovery" and draft.certainty == "confirmed":
        if (day := draft.period.day) and day > written_on:
            last.add_period(FactPeriod(last_day=day - timedelta(days=1)), draft.clause)
            return drafts
        if (
            last.type in (_troubles_named(draft.clause) or STOPPAGES)
            and (last.period.first_day or date.min) <= written_on
        ):
            draft.sentences = [*last.sentences, *draft.sentences]
            return with_draft(drafts[:-1], draft, written_on)
    if without_effects([last, draft]) == [last]:
        return drafts
    types = {last.type, draft.type}
    is_guess = draft.claim.is_guess and draft.type != "insolvency"
    is_cause_and_effect = ("closure" in types or is_guess) and types <= {*STOPPAGES, "insolvency"}
    has_own_items = draft.type not in _NEVER_FOR_ONE_ITEM and _ids(draft.claim.all("item")) != _ids(
        last.claim.all("item")
    )
    is_repeat = len(types) == 1 and not has_own_items and not (_figure(last) and _figure(draft))
    if not (is_cause_and_effect or is_repeat) or last.period.differs_from(draft.period):
        return [*drafts, draft]
    if is_cause_and_effect and len(types) == 2 and last.certainty != draft.certainty:
        cause = last if draft.type == "closure" else draft
        if cause.certainty == "possible":
            return [*drafts, draft]
    is_worse = last.claim.type == "money_trouble" and draft.claim.type == "insolvency"
    takes_over = (last.type == "closure" and draft.type != "closure") or is_worse or bool(_figure(draft))
    kept, other = (draft, last) if takes_over else (last, draft)
    kept.period = kept.period.completed_by(other.period)
    kept.sentences = [*last.sentences, *draft.sentences]
    return [*drafts[:-1], kept]


def without_effects(drafts: Sequence[FactDraft]) -> list[FactDraft]:
    """Leaves out a delay or a cap with no figure beside a stoppage, as in "there is a strike, so expect delays"."""
    stopped = {
        draft.supplier for draft in drafts if draft.type in (*STOPPAGES, "insolvency") and draft.certainty != "past"
    }
    return [
        draft
        for draft in drafts
        if draft.type not in ("delay", "capacity_cap") or _figure(draft) or draft.supplier not in stopped
    ]


def _figure(draft: FactDraft) -> CandidateValue | None:
    claim = draft.claim
    return claim.first("units") or claim.first("by") or claim.first("percent")


def to_fact(draft: FactDraft, written_on: date) -> SupplierFact:
    claim, fact_type = draft.claim, draft.type
    first_day, last_day = draft.period.days(fact_type, written_on)
    has_passed = last_day is not None and last_day < written_on and fact_type != "recovery"
    named_here = [order for order in claim.all("order") if order.text in draft.clause.sentence]
    return SupplierFact(
        type=fact_type,
        supplier=draft.supplier,
        certainty="past" if has_passed else draft.certainty,
        first_day=first_day,
        last_day=last_day,
        units=_units(claim),
        per=_cap_period(claim, draft.clause),
        days=_days_late(claim),
        percent=_number(claim.first("percent"), _MOST_PERCENT),
        skus=() if fact_type in _NEVER_FOR_ONE_ITEM else _ids(claim.all("item")),
        orders=_ids(named_here) if fact_type in ("delay", "quality_hold", "recovery") else (),
        ends=_troubles_named(draft.clause) if fact_type == "recovery" else (),
        quote=one_line(" ".join(dict.fromkeys(draft.sentences)))[:_LONGEST_QUOTE],
        read_by=claim.read_by,
        written_on=written_on,
        cautions=draft.period.cautions,
    )


def _ids(records: Sequence[CandidateValue]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for record in records for name in record.values))


def _number(value: CandidateValue | None, most: float) -> float | None:
    number = float(value.numbers[0]) if value and value.values else None
    return number if number is not None and 0 < number <= most else None


def _units(claim: Claim) -> float | None:
    """A cap in pallets or tons is no count of stock units, so a person must give one."""
    units = claim.first("units")
    return _number(units, _MOST_UNITS) if units and units.unit in (None, "piece") else None


def _cap_period(claim: Claim, clause: Clause) -> CapPeriod | None:
    """Returns the period that is named nearest to the units, as "week" is in "400 a week until next month"."""
    if (units := claim.first("units")) is None:
        return None
    matcher, units_at = _matcher_of(clause), units.start - clause.start
    distances = [
        (abs(matcher.words[position].start - units_at), period)
        for period, name in _PERIOD_LISTS.items()
        for position in matcher.positions(name)
    ]
    return min(distances)[1] if distances else None


def _days_late(claim: Claim) -> float | None:
    by, usual, lead_time = (claim.first(name) for name in ("by", "usual", "lead_time"))
    if claim.type != "delay":
        return None
    if usual and (longer := lead_time or by):
        days = shift_of(longer).days - shift_of(usual).days
    else:
        days = shift_of(by).days if by else 0
    return round(days, 1) if 0 < days <= _MOST_DAYS else None


def _troubles_named(clause: Clause) -> tuple[FactType, ...]:
    matcher = _matcher_of(clause)
    return tuple(fact_type for fact_type, name in _TROUBLE_LISTS.items() if matcher.positions(name))


def gives_a_cause(clause: Clause) -> bool:
    """Returns whether its sentence has words such as "because of"."""
    words = words_of(clause.sentence, 0, len(clause.sentence), ())
    return bool(WordMatcher(words, _SHARED_CLAIMS.vocabulary, "any").positions("<fact_because>"))


def _matcher_of(clause: Clause) -> WordMatcher:
    return _SHARED_CLAIMS.vocabulary.matcher(clause.text, "any")
