"""Reads labelled suppliers' mails as the inbox would, and compares the changes and facts with their labels."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, time
from decimal import Decimal
from email.message import EmailMessage
from email.utils import format_datetime
from pathlib import Path
from typing import Any

from eval.prose.scores import COMPANY, Scores, load_cases
from leeway.app import READERS
from leeway.cases.inbox_reader import ReaderContext
from leeway.company_file import load_company_file
from leeway.domain.artifacts import Interpretation
from leeway.domain.supplier_facts import SupplierFact
from leeway.domain.words import one_line
from leeway.extraction.documents.parsing import parse
from leeway.feeds.folder import read_folder
from leeway.inbox.classification import interpret
from leeway.kinds.disruption.detail import KIND
from leeway.llm.runtime import ModelRuntime
from leeway.purchasing.mail.order_book import OrderBook
from leeway.purchasing.mail.reader import SupplierMailDetail
from leeway.supply.updates import Change

RIGHT, NEEDLESSLY_HELPED = "read right with no help", "values right, but a clause marked or a question asked"
HELPED, SILENTLY_WRONG = "wrong or missing, and marked or asked", "silently wrong"
WHOLLY_UNMARKED = "silently wrong, in a mail with no mark or question on any order"
_LABELLED_FACTS = ("closure", "strike", "insolvency", "quality_hold", "capacity_cap")
_ORDER = re.compile(r"PO-\d+")
_AS_OF = datetime(2026, 3, 2, tzinfo=UTC)

Outcome = tuple[object, ...]
"""What is changed, and to what."""


async def score(cases_file: Path, runtime: ModelRuntime, first: int | None) -> Scores:
    config, scores = load_company_file(COMPANY), Scores()
    context = ReaderContext(read_folder(COMPANY, config.data, config.company, _AS_OF).company, config, runtime)
    book = OrderBook(context.company)
    for case in load_cases(cases_file, first):
        interpretation = await read_case(case, context)
        verdict, differences = judge(case, interpretation, book)
        for measure in (RIGHT, NEEDLESSLY_HELPED, HELPED, SILENTLY_WRONG):
            scores.count(measure, verdict == measure)
        is_marked = bool(interpretation.question or interpretation.unexplained_count)
        scores.count(WHOLLY_UNMARKED, verdict == SILENTLY_WRONG and not is_marked)
        if verdict != RIGHT:
            marked = [clause.text for reading in interpretation.readings for clause in reading.unexplained]
            asked = interpretation.question and interpretation.question.text
            scores.details.append(f"{case['id']}: {verdict}. {differences} Marked: {marked}. Asked: {asked}")
    return scores


async def read_case(case: dict[str, Any], context: ReaderContext) -> Interpretation:
    message, sent_at = EmailMessage(), datetime.combine(case["written_on"], time(9), UTC)
    message["From"], message["Subject"], message["Date"] = case["sender"], case["subject"], format_datetime(sent_at)
    message.set_content(case["body"])
    return await interpret(parse(message.as_bytes(), None, None, sent_at), READERS, context)


def judge(case: dict[str, Any], interpretation: Interpretation, book: OrderBook) -> tuple[str, str]:
    """Returns the measure that the reading counts for, and how it differs from the label.

    A wrong or missing change is silent unless a mark or a question concerns its order, and a wrong fact unless its
    own quotation has a marked clause. A mail that needs a person and gets none is silently wrong too.
    """
    detail = SupplierMailDetail.model_validate(interpretation.detail) if interpretation.kind == KIND else None
    changes = [change for change in detail.changes if not change.changes_nothing] if detail else []
    facts = (
        [fact for fact in detail.supplier_facts if fact.certainty != "past" and fact.type in _LABELLED_FACTS]
        if detail
        else []
    )
    expected = {outcome for label in case["changes"] for outcome in _labelled(label, book)}
    read = [_outcome(change) for change in changes]
    wrong_changes, missing_changes = [outcome for outcome in read if outcome not in expected], expected - set(read)
    wrong_facts = [fact for fact in facts if not any(_fits(label, fact) for label in case["facts"])]
    wrong = [*wrong_changes, *(fact.describe() for fact in wrong_facts)]
    missing = [*missing_changes, *(label for label in case["facts"] if not any(_fits(label, fact) for fact in facts))]
    marked = [clause for reading in interpretation.readings for clause in reading.unexplained]
    asked = interpretation.question.text if interpretation.question else ""
    is_helped = bool(marked or asked)
    named = set(_ORDER.findall(f"{case['subject']} {case['body']}"))
    concerned = [{order.value for order in clause.about.get("order", ())} for clause in marked]
    concerned += [set(_ORDER.findall(asked))] if asked else []

    def is_flagged(outcome: Outcome) -> bool:
        """A mark or question that names no order concerns the mail's only one, or a change that was left out."""
        is_open = len(named) < 2 or outcome[:2] not in {other[:2] for other in read}
        return any(outcome[0] in orders or (not orders and is_open) for orders in concerned)

    are_changes_flagged = all(map(is_flagged, (*wrong_changes, *missing_changes)))
    are_facts_flagged = all(any(one_line(clause.text) in fact.quote for clause in marked) for fact in wrong_facts)
    differences = f"Wrong: {wrong}. Missing: {missing}." if wrong or missing else ""
    if not (are_changes_flagged and are_facts_flagged) or ((missing or case["needs_person"]) and not is_helped):
        return SILENTLY_WRONG, differences
    if case["needs_person"] and not wrong:
        return RIGHT, differences
    return HELPED if wrong or missing else NEEDLESSLY_HELPED if is_helped else RIGHT, differences


def _outcome(change: Change) -> Outcome:
    if change.po is None:
        return change.sku, change.proposed.unit_price, change.effective_on
    if change.kind == "price":
        return change.po, change.line, change.proposed.unit_price
    return change.po, change.line, tuple((part.quantity, part.on) for part in change.proposed.parts)


def _labelled(label: dict[str, Any], book: OrderBook) -> Iterator[Outcome]:
    if "percent" in label:
        factor = 1 + Decimal(str(label["percent"])) / 100
        for offer in book.offers(label["supplier"]):
            yield offer["sku"], round(offer["unit_price"] * factor, 4), label.get("effective_on")
        return
    line = next(line for line in book.lines(label["po"]) if line.line == str(label["line"]))
    if "unit_price" in label:
        yield line.po, line.line, Decimal(str(label["unit_price"]))
    parts: list[tuple[float, date]] = [(part["quantity"], part["due_on"]) for part in label.get("parts", ())]
    if "due_on" in label or "quantity" in label:
        parts = [(label.get("quantity", line.to_come), label.get("due_on", line.latest_date))]
    if parts or label.get("cancelled"):
        yield line.po, line.line, tuple(parts)


def _fits(label: dict[str, Any], fact: SupplierFact) -> bool:
    """A label leaves out what the text doesn't give, and the fact may have assumed it."""
    read = {"type": fact.type, "from": fact.first_day, "until": fact.last_day, "units": fact.units}
    return all(read[name] == value for name, value in label.items())
