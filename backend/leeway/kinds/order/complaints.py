"""Has a customer's prose read, and turns the reading into a `Complaint`."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import Literal, cast

import polars as pl

from leeway.domain.company import Company
from leeway.domain.readings import CandidateValue, Claim, Correction, Passage, Reading
from leeway.domain.schema import TableName
from leeway.domain.spelling import rows_with_id
from leeway.extraction.candidates import CandidateFinder, Finder, id_finder, shift_of
from leeway.extraction.ids import KnownIds
from leeway.extraction.reading import ProseReader
from leeway.extraction.words import words_of
from leeway.kinds.order.claims import CLAIM_SET, MAX_MESSAGE_CHARS, TOPIC_OF, Claimed, ClaimType, Complaint
from leeway.llm.errors import Fault

IdColumns = tuple[tuple[TableName, str], ...]
DOCUMENT_IDS: IdColumns = (("invoices", "invoice"), ("shipments", "tracking_number"), ("shipments", "shipment"))

_MAX_QUOTE_CHARS = 300
_MAX_AMOUNTS = 5
_MAX_QUOTES = 20
_LONGEST_PLURAL_ENDING = 2
_SHORTEST_ITEM_WORD = 3
_ABOUT_THE_GOODS = {"wrong_goods", "damage", "cancellation"}

_id_indexes: dict[str, tuple[pl.DataFrame, KnownIds]] = {}


def known_ids(table: pl.DataFrame, column: str) -> KnownIds:
    """Returns the index of a column's ids. A large table takes a second to index, so it is kept for the snapshot."""
    cached = _id_indexes.get(column)
    if cached is None or cached[0] is not table:
        cached = _id_indexes[column] = table, KnownIds(table[column], (column,))
    return cached[1]


def complaint_reader(
    company: Company,
    passages: Sequence[Passage],
    written_on: date,
    orders: Sequence[str],
    corrections: Sequence[Correction] = (),
    writer: str | None = None,
) -> ProseReader:
    """Returns the reader of a message that may be about those orders."""
    finders = [
        id_finder("order", known_ids(company["customer_orders"], "order"), unknown=True),
        *(id_finder("document", known_ids(company[table], column)) for table, column in DOCUMENT_IDS),
        _item_finder(company, orders),
    ]
    return ProseReader(CLAIM_SET, passages, CandidateFinder(written_on, finders), corrections, writer)


def complaint_of(reading: Reading, received_at: datetime, artifact_id: str | None = None) -> Complaint:
    """Returns the message with one claim of each type, which quotes the first sentence that makes it."""
    claims: dict[str, Claimed] = {}
    for clause, claim in reading.claims(*TOPIC_OF):
        claims.setdefault(claim.type, _claimed(claim, clause.sentence))
    if claims.keys() & {"late", "not_received", *_ABOUT_THE_GOODS}:
        claims.pop("status_request", None)
    if claims.keys() & {"wrong_invoice", *_ABOUT_THE_GOODS}:
        claims.pop("billing_request", None)  # A refund is then the remedy, and no complaint of its own.
    text = "\n\n".join(passage.text for passage in reading.passages if not passage.is_context)
    passed_over = (
        clause.sentence[:_MAX_QUOTE_CHARS] for clause in reading.clauses if clause.explained_by == "classifier"
    )
    quoted = {claim.quote for claim in claims.values()}
    status: Literal["over_budget", "failed"] = "over_budget" if reading.is_over_budget else "failed"
    return Complaint(
        text=text[:MAX_MESSAGE_CHARS],
        received_at=received_at,
        sender=reading.writer,
        claims=tuple(claims.values()),
        unexplained=tuple(clause.text[:_MAX_QUOTE_CHARS] for clause in reading.unexplained[:_MAX_QUOTES]),
        passed_over=tuple(dict.fromkeys(text for text in passed_over if text not in quoted))[:_MAX_QUOTES],
        artifact_id=artifact_id,
        read_by="model" if reading.used_model else "rules",
        fault=Fault(status=status, reason=reading.model_fault) if reading.model_fault else None,
    )


def _claimed(claim: Claim, sentence: str) -> Claimed:
    late_by = claim.first("days")
    return Claimed(
        type=cast(ClaimType, claim.type),
        quote=sentence[:_MAX_QUOTE_CHARS],
        amounts=tuple(amount.numbers[0] for amount in claim.all("amounts")[:_MAX_AMOUNTS]),
        days=round(shift_of(late_by).days) if late_by and not late_by.vague else None,
    )


def _item_finder(company: Company, orders: Sequence[str]) -> Finder:
    """Returns a finder of the words that name those orders' items and customer, or a carrier, singular or plural."""
    rows = rows_with_id(company["customer_orders"], "order", list(orders))
    skus = rows["sku"].unique().to_list()
    parties = [*rows["customer"].drop_nulls().unique(), *company["shipments"]["carrier"].drop_nulls().unique()]
    names = " ".join([*skus, *parties, *company["items"].filter(pl.col("sku").is_in(skus))["name"].drop_nulls()])
    keys = {word.key.removesuffix("s") for word in words_of(names, 0, len(names), ())}
    keys = {key for key in keys if len(key) >= _SHORTEST_ITEM_WORD and not key.isdecimal()}

    def find(text: str) -> list[CandidateValue]:
        return [
            CandidateValue(type="item", text=text[word.start : word.end], start=word.start, end=word.end)
            for word in (words_of(text, 0, len(text), ()) if keys else ())
            if any(word.key[: len(word.key) - ending] in keys for ending in range(_LONGEST_PLURAL_ENDING + 1))
        ]

    return find
