"""Reads a customer's message in the inbox: which order it is about, and what it claims."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import polars as pl
from pydantic import Field

from leeway.cases.inbox_reader import ReaderContext
from leeway.domain.artifacts import Artifact, Interpretation, MatchStrength, Question, QuotedFact
from leeway.domain.base import Record
from leeway.domain.customers import addresses_of, customers_of, domain_of, find_customer
from leeway.domain.readings import Passage, Reading
from leeway.domain.spelling import rows_with_id
from leeway.domain.words import list_text
from leeway.extraction.documents.message import message_in
from leeway.extraction.ids import IdMention, KnownIds
from leeway.extraction.reading import ProseReader
from leeway.kinds.order.claims import MAX_MESSAGE_CHARS, TOPIC_OF, Complaint, issue_type_of
from leeway.kinds.order.complaints import DOCUMENT_IDS, IdColumns, complaint_of, complaint_reader, known_ids
from leeway.kinds.order.schemas import KIND

_MAX_OPTIONS = 8
_ALL = "All of them"
_JSON_ORDER_KEYS = ("order", "order_id", "order_number")
_JSON_MESSAGE_KEYS = ("message", "complaint", "text", "body", "description")


class ComplaintDetail(Record):
    """What the reader hands to the kind: a complaint, and the orders that it is about."""

    orders: tuple[str, ...]
    complaint: Complaint
    customers: dict[str, str] = Field(default_factory=dict)
    """The customer's name or address, by order, where several customers use its number."""


@dataclass(frozen=True)
class _CustomerMessage:
    passages: tuple[Passage, ...]
    day: date
    writer: str | None
    text: str
    """The customer's own words, under their subject, in which the order is looked for first."""
    quoted_text: str
    """What is quoted, or was written by someone else."""


class OrderReader:
    def __init__(self, context: ReaderContext) -> None:
        self._company, self._runtime = context.company, context.runtime
        self._orders = self._company["customer_orders"]
        self._last_read: tuple[Artifact, ProseReader] | None = None

    def claim(self, artifact: Artifact) -> MatchStrength:
        message = self._message(artifact)
        if self._orders.is_empty() or not message.passages:
            return MatchStrength.NONE
        is_customer = self._is_customer(message.writer)
        if not is_customer and self._is_supplier_or_carrier(message.writer):
            return MatchStrength.NONE
        topics = {
            TOPIC_OF[claim.type]
            for claim in complaint_of(self._reader(artifact).by_rules(), artifact.received_at).claims
        }
        # What anyone else says of a shipment by its id is the shipment's own news, unless the goods are damaged.
        id_columns = DOCUMENT_IDS if is_customer or "damage" in topics else DOCUMENT_IDS[:-1]
        is_named = any(self._named_orders(text, id_columns=id_columns) for text in (message.text, message.quoted_text))
        if is_customer and topics and is_named:
            return MatchStrength.SURE
        if is_customer:
            return MatchStrength.LIKELY if topics or is_named else MatchStrength.POSSIBLE
        if is_named and topics:
            return MatchStrength.SURE if "billing" in topics or artifact.form == "json" else MatchStrength.LIKELY
        return MatchStrength.POSSIBLE if is_named or topics & {"billing", "cancellation"} else MatchStrength.NONE

    async def understand(self, artifact: Artifact) -> Interpretation:
        message = self._message(artifact)
        if not message.passages:
            return Interpretation(kind=KIND, question=Question(text="It holds no words. What does the customer say?"))
        reading = await self._reader(artifact).read(self._runtime, artifact.id)
        complaint, named = complaint_of(reading, artifact.received_at, artifact.id), self._orders_in(message)
        orders, question = self._choose_orders(artifact, message, list(named))
        if corrected := [order for order in _corrected_orders(reading) if order not in orders]:
            kept = orders if named.keys() >= set(corrected) else []  # One that it doesn't name mends a wrong number.
            orders, question = [*kept, *corrected][:_MAX_OPTIONS], None
        customers, customer_question = self._choose_customers(artifact, message, orders)
        party, question = message.writer, question or customer_question
        facts = [
            QuotedFact(field="order", value=order, quote=named[order], party=party)
            for order in orders
            if order in named
        ]
        facts += [
            QuotedFact(field="claim", value=claim.type, quote=claim.quote, party=party) for claim in complaint.claims
        ]
        if complaint.claims:
            issue = issue_type_of({TOPIC_OF[claim.type] for claim in complaint.claims})
            facts.append(QuotedFact(field="issue_type", value=issue, quote=complaint.claims[0].quote, party=party))
        detail = ComplaintDetail(orders=tuple(orders), complaint=complaint, customers=customers)
        return Interpretation(
            kind=KIND,
            facts=tuple(facts),
            question=question,
            read_by=complaint.read_by,
            readings=(reading,),
            detail=detail.model_dump(mode="json"),
        )

    def _reader(self, artifact: Artifact) -> ProseReader:
        """Returns the same reader each time, so that its rules run once."""
        if self._last_read is None or self._last_read[0] is not artifact:
            self._last_read = artifact, self._new_reader(artifact)
        return self._last_read[1]

    def _new_reader(self, artifact: Artifact) -> ProseReader:
        message = self._message(artifact)
        sender = message.writer or artifact.sender  # A forward that names no writer is its sender's word.
        orders = list(self._orders_in(message)) or self._orders_of(message.writer)[:_MAX_OPTIONS]
        return complaint_reader(self._company, message.passages, message.day, orders, artifact.corrections, sender)

    def _orders_in(self, message: _CustomerMessage) -> dict[str, str]:
        """Returns the orders that the customer names or, failing that, quotes."""
        named = self._named_orders(message.text)
        return named or ({} if self._unknown_ids(message.text) else self._named_orders(message.quoted_text))

    def _choose_orders(
        self, artifact: Artifact, message: _CustomerMessage, named: list[str]
    ) -> tuple[list[str], Question | None]:
        """Returns the orders that the message is about, or else a question for a person."""
        for exchange in reversed(artifact.answers):
            if exchange.answer.strip().casefold() == _ALL.casefold() and named:
                return named[:_MAX_OPTIONS], None
            if answered := self._exact_order(exchange.answer) or list(self._named_orders(exchange.answer, bare=True)):
                return answered[:_MAX_OPTIONS], None
        if len(named) == 1:
            return named, None
        if named:
            options = named[:_MAX_OPTIONS]
            everything = [_ALL] * (options == named)
            return [], Question(
                text=f"It names {list_text(options)}. Which is it about?", options=(*options, *everything)
            )
        writers_orders, unknown = self._orders_of(message.writer), self._unknown_ids(message.text)
        if len(writers_orders) == 1 and not unknown:
            return writers_orders, None
        problem = f"“{unknown[0].text}” is not in the customer_orders table." if unknown else "It names no order."
        return [], Question(text=f"{problem} Which order is it about?", options=tuple(writers_orders[:_MAX_OPTIONS]))

    def _choose_customers(
        self, artifact: Artifact, message: _CustomerMessage, orders: list[str]
    ) -> tuple[dict[str, str], Question | None]:
        """Returns whose each shared order number is, by a person's answer or else the writer's address, or asks."""
        chosen = {}
        for order in orders:
            if len(customers := customers_of(self._orders.filter(pl.col("order") == order).to_dicts())) < 2:
                continue
            answered = (
                find_customer(customers, exchange.answer, exchange.answer) for exchange in reversed(artifact.answers)
            )
            customer = next(filter(None, answered), None) or find_customer(customers, None, message.writer)
            if customer is None:
                names = tuple(customer.label for customer in customers[:_MAX_OPTIONS])
                return {}, Question(text=f"{list_text(names)} each have an order {order}. Whose is it?", options=names)
            chosen[order] = customer.label
        return chosen, None

    def _message(self, artifact: Artifact) -> _CustomerMessage:
        if isinstance(artifact.data, dict):  # From a web form or a help desk.
            data = {key.lower(): str(value) for key, value in artifact.data.items() if isinstance(value, str | int)}
            order, words, writer = (
                next((data[key] for key in keys if key in data), "")
                for keys in (_JSON_ORDER_KEYS, _JSON_MESSAGE_KEYS, ("email", "from"))
            )
            passages = (Passage(text=words),) if order and words.strip() else ()
            address = min(addresses_of(writer), default=None)
            return _CustomerMessage(
                passages, artifact.received_at.date(), address, words[:MAX_MESSAGE_CHARS], f"order {order}"
            )
        message = message_in(artifact, self._is_customer)
        own = [passage for passage in message.passages if not passage.is_context]
        others = [passage.text for passage in message.passages if passage.is_context or passage.needs_person]
        text = "\n\n".join([artifact.subject or "", *(passage.text for passage in own if not passage.needs_person)])
        return _CustomerMessage(
            message.passages,
            message.day,
            message.address,
            text[:MAX_MESSAGE_CHARS],
            "\n\n".join(others)[:MAX_MESSAGE_CHARS],
        )

    def _named_orders(self, text: str, *, bare: bool = False, id_columns: IdColumns = DOCUMENT_IDS) -> dict[str, str]:
        """Returns each order that the text names, with its words.

        Failing that, those of the invoices or parcels it names.
        """
        orders = {order: mention.text for mention in self._order_ids.find(text, bare=bare) for order in mention.ids}
        if not orders and text.startswith("order "):  # An id need not look like one.
            orders = {order: order for order in self._exact_order(text.removeprefix("order "))}
        return orders or dict(self._orders_of_documents(text, id_columns))

    def _exact_order(self, text: str) -> list[str]:
        return [text.strip()] if (self._orders["order"] == text.strip()).any() else []

    def _unknown_ids(self, text: str) -> list[IdMention]:
        return [mention for mention in self._order_ids.find(text, unknown=True) if not mention.ids]

    def _orders_of_documents(self, text: str, id_columns: IdColumns) -> Iterator[tuple[str, str]]:
        for table, column in id_columns if text else ():
            for mention in known_ids(self._company[table], column).find(text):
                rows = self._company[table].filter(pl.col(column).is_in(mention.ids))
                for order in rows_with_id(self._orders, "order", rows["order"].drop_nulls().to_list())["order"]:
                    yield order, mention.text

    @property
    def _order_ids(self) -> KnownIds:
        return known_ids(self._orders, "order")

    @cached_property
    def _addresses_by_cell(self) -> dict[str, set[str]]:
        """The addresses in each distinct `email` cell."""
        return {cell: addresses_of(cell) for cell in self._orders["email"].drop_nulls().unique()}

    def _is_customer(self, writer: str | None) -> bool:
        """Returns whether the writer is a customer or a colleague of one.

        That only sorts the mail, and gives no trust.
        """
        domains = {domain_of(address) for addresses in self._addresses_by_cell.values() for address in addresses}
        if not writer or domain_of(writer) not in domains:
            return False
        return bool(self._orders_of(writer)) or not self._is_supplier_or_carrier(writer)

    def _is_supplier_or_carrier(self, writer: str | None) -> bool:
        cells = [*self._company["suppliers"]["email"], *self._company["carriers"]["email"]]
        return bool(writer) and domain_of(writer or "") in {domain_of(a) for cell in cells for a in addresses_of(cell)}

    def _orders_of(self, writer: str | None) -> list[str]:
        """Returns the writer's orders.

        Those due nearest the latest delivery come first, as the likeliest to be meant.
        """
        cells = [cell for cell, addresses in self._addresses_by_cell.items() if (writer or "").casefold() in addresses]
        latest = pl.coalesce(pl.max("delivered_on"), pl.min("due_on"))
        rows = self._orders.filter(pl.col("email").is_in(cells)).sort((pl.col("due_on") - latest).abs(), "order")
        return rows["order"].unique(maintain_order=True).to_list()


def _corrected_orders(reading: Reading) -> list[str]:
    """Returns the orders that a person says the claims are about."""
    corrected = (claim for _, claim in reading.claims() if claim.read_by == "person")
    return list(dict.fromkeys(order.value for claim in corrected for order in claim.all("order") if order.value))
