"""Turns the claims of a supplier's answer to a request for quotation into terms, in stock units."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

from pydantic import ValidationError

from leeway.domain.base import Record
from leeway.domain.money import decimal_text, per_stock_unit
from leeway.domain.readings import Claim, Clause, Reading
from leeway.domain.words import quantity_text
from leeway.extraction.candidates import shift_of
from leeway.feeds.meaning.unit_names import unit_key
from leeway.outbox.supplier_requests import RequestLine
from leeway.purchasing.mail.changes import ChangeBuilder
from leeway.purchasing.mail.line_resolver import LineResolver
from leeway.purchasing.mail.mailed_units import is_any_unit
from leeway.purchasing.mail.questions import quoted
from leeway.purchasing.mail.schedules import Unsettled
from leeway.purchasing.mail.statements import units_in
from leeway.supply.quotes import QuoteTerms

_TERMS = ("unit_price", "arrives_on", "quantity", "min_order_qty", "lead_time_days", "valid_until")
_LARGEST = 10**12
_FACT_NAMES = {"arrives_on": "eta"}
_AMOUNTS = {"price": "unit_price", "total": "total", "fee": "fee"}


class MailedQuote(Record):
    sku: str | None
    """Null where only the request that it answers can tell."""
    terms: QuoteTerms | None
    """Null where the supplier declines."""
    words: str


class _Source(NamedTuple):
    """Where a term's value was read."""

    words: str
    claim: Claim
    unit: str | None = None


_Stated = dict[str, dict[Any, _Source]]
"""Each value that the mail gives for each term."""


@dataclass(frozen=True)
class QuoteBuilder:
    builder: ChangeBuilder
    asked: Sequence[RequestLine]
    """The lines of the RFQ that the mail answers."""

    @property
    def resolver(self) -> LineResolver:
        return self.builder.resolver

    def quotes(self, reading: Reading) -> Iterator[MailedQuote]:
        """Yields the quotes that need no answer from a person, and gives the builder their facts."""
        for sku, stated in self._stated_by_item(reading).items():
            with suppress(Unsettled):
                quote, facts = self._quote(sku, stated)
                for name, value, words in (*(("sku", sku, words) for _, _, words in facts[:1]), *facts):
                    self.builder.add_facts({name: value}, words, self.resolver.supplier)
                yield quote

    def _stated_by_item(self, reading: Reading) -> dict[str | None, _Stated]:
        """What is said before any item is named, or of validity, holds for them all."""
        by_item: dict[str | None, _Stated] = defaultdict(lambda: defaultdict(dict))
        for clause, claim in reading.claims():
            if claim.is_guess and claim.qualifiers:
                self.builder.doubted.append(clause)
                continue
            skus = {sku for item in claim.all("item") for sku in item.values}
            sku = skus.pop() if len(skus) == 1 and claim.type != "valid" else None
            for term, value, unit in self._terms_in(clause, claim):
                by_item[sku][term].setdefault(value, _Source(clause.sentence, claim, unit))
        shared = by_item.pop(None, {})
        if by_item:
            return {sku: shared | stated for sku, stated in by_item.items()}
        items = (value for values in reading.candidates for value in values if value.type == "item")
        skus = {sku for item in items for sku in item.values} or {line.sku for line in self.asked}
        return {skus.pop() if len(skus) == 1 else None: shared}

    def _quote(self, sku: str | None, stated: _Stated) -> tuple[MailedQuote, list[tuple[str, str, str]]]:
        """Returns the quote, and each term's name, value and words. Of two offers in one mail, a person picks."""
        book, asker = self.resolver.book, self.resolver.asker
        listed = next((offer for offer in book.offers(self.resolver.supplier) if offer["sku"] == sku), {})
        stated = stated | {"unit_price": stated.get("unit_price") or _derived_prices(stated, listed)}
        if "lead_time_days" not in stated:
            stated = {"arrives_on": stated.get("ships_on", {})} | stated
        if "declined" in stated and not stated["unit_price"]:
            words = stated["declined"][True].words
            return MailedQuote(sku=sku, terms=None, words=words), [("status", "declined", words)]
        terms = {
            term: self._one(sku, term, stated.get(term, {}))
            for term in _TERMS
            if stated.get(term) or term == "unit_price"
        }
        sources = {term: stated[term][value] for term, value in terms.items() if value in stated[term]}
        price = sources.get("unit_price")
        if price and (least := price.claim.first("least")):
            terms["min_order_qty"], sources["min_order_qty"] = units_in(least), price._replace(unit=least.unit)
        self._convert(sku, terms, sources, listed)
        if fees := stated.get("fee"):
            terms["fee"], sources["fee"] = sum(fees), next(iter(fees.values()))
        usual = listed.get("currency") or book.company.profile.currency
        signs = amount.units if price and (amount := price.claim.first("amount")) else ()
        words = " … ".join(dict.fromkeys(source.words for source in sources.values()))
        try:
            checked = QuoteTerms(**terms, currency=usual if usual in signs or not signs else signs[0])
        except ValidationError as error:
            asker.ask(f"The figures in {quoted(words)} cannot be a quote. Type it in on the case.", {})
            raise Unsettled from error
        facts = [(_FACT_NAMES.get(term, term), _value_text(terms[term], term), sources[term].words) for term in sources]
        return MailedQuote(sku=sku, terms=checked, words=words), facts

    def _terms_in(self, clause: Clause, claim: Claim) -> Iterator[tuple[str, Any, str | None]]:
        today, per = self.resolver.asker.written_on, claim.first("per")
        if claim.type in ("declined", "as_listed"):
            yield claim.type, True, None
        if claim.type in _AMOUNTS and (amount := claim.first("amount")):
            for number in [number for number in amount.numbers if number <= _LARGEST][
                : None if claim.type == "price" else 1
            ]:
                yield _AMOUNTS[claim.type], number / per.numbers[0] if per else number, per.unit if per else None
        if counts := sorted(claim.all("quantity"), key=units_in):
            yield "min_order_qty" if claim.type == "minimum" else "quantity", units_in(counts[0]), counts[0].unit
        ships = "ships_on" if any(other.type == "ships" for other in clause.claims) else "arrives_on"
        is_dated = claim.type in ("valid", "new_date", "lead_time", "on_time")
        for value in (*claim.all("when"), *claim.all("duration")) if is_dated else ():
            days = value.days if value.type == "date" else (shift_of(value).after(today),)
            if claim.type == "valid":
                yield "valid_until", min(days), None
            elif claim.type == "lead_time" or value.text.lower().startswith(("in ", "within ")):
                yield "lead_time_days", float((days[0] - today).days), None
            else:
                yield from ((ships, day, None) for day in days if day >= today)

    def _one(self, sku: str | None, term: str, values: dict[Any, _Source]) -> Any:
        asker = self.resolver.asker
        question = f"Which {_FACT_NAMES.get(term, term).replace('_', ' ')} is quoted for {sku or 'the item'}?"
        if len(values) == 1:
            return next(iter(values))
        options = {_value_text(value): value for value in values}
        if chosen := asker.number(question, list(values)) if term == "unit_price" else asker.ask(question, options):
            return chosen
        raise Unsettled

    def _convert(
        self, sku: str | None, terms: dict[str, Any], sources: dict[str, _Source], listed: dict[str, Any]
    ) -> None:
        """Puts the terms into stock units. A figure with no unit has that of the others: "5 boxes at $100".

        Where the RFQ asked by the box, "$120 each" may be for a box or a piece, so a person is asked.
        """
        asked = next((line for line in self.asked if line.sku == sku), None)
        unit, size = (asked.unit, asked.stock_units) if asked else (listed.get("unit"), listed.get("unit_size") or 1)
        written = {term: sources[term].unit for term in ("unit_price", "quantity", "min_order_qty") if term in sources}
        if "unit_price" in sources and sources["unit_price"].claim.type == "as_listed":
            del written["unit_price"]
        for term, own_unit in written.items():
            factor = self._size(sku, own_unit or next(filter(None, written.values()), None), unit, size)
            terms[term] = per_stock_unit(terms[term], factor) if term == "unit_price" else terms[term] * factor

    def _size(self, sku: str | None, unit: str | None, asked_unit: str | None, asked_size: float) -> float:
        if unit and asked_unit and unit_key(unit) == unit_key(asked_unit):
            return asked_size
        if asked_size == 1 or not is_any_unit(unit):
            return self.builder.units.size(sku or "the item", self.resolver.supplier, unit)
        question = (
            f"The RFQ asked for a price per {asked_unit} of {quantity_text(asked_size)}, and this quote does not "
            "clearly give one. What does it count?"
        )
        if size := self.resolver.asker.ask(question, {f"Each {asked_unit}": asked_size, "Each stock unit": 1.0}):
            return size
        raise Unsettled


def _derived_prices(stated: _Stated, listed: dict[str, Any]) -> dict[Any, _Source]:
    totals, quantities = stated.get("total", {}), stated.get("quantity", {})
    if len(totals) == len(quantities) == 1 and "fee" not in stated and (quantity := next(iter(quantities))):
        return {round(total / Decimal(str(quantity)), 4): source for total, source in totals.items()}
    is_as_listed = listed and "as_listed" in stated
    return {Decimal(decimal_text(listed["unit_price"])): stated["as_listed"][True]} if is_as_listed else {}


def _value_text(value: Decimal | float | date, term: str = "") -> str:
    places = 2 if term in ("unit_price", "fee") else 0
    return str(value) if isinstance(value, date) else decimal_text(Decimal(str(value)), places)
