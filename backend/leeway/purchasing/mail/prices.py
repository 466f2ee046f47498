"""Turns a mail's claims of new prices into changes to order lines and offers."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any

from leeway.domain.money import decimal_text, per_stock_unit
from leeway.domain.readings import Claim, Clause, Reading
from leeway.purchasing.mail.changes import ChangeBuilder
from leeway.purchasing.mail.questions import quoted
from leeway.purchasing.mail.schedules import Unsettled
from leeway.purchasing.mail.statements import makes
from leeway.supply.updates import Change, Terms

PRICE_CLAIMS = ("price", "price_rise", "price_cut")
PRICE_PLACES = Decimal("0.0001")
_HIGHEST_PRICE = 10**12
_LARGEST_PRICE_FACTOR = 3
"""A price that many times the old one is more likely a total, a pack's price or a misplaced point."""


def add_price_changes(builder: ChangeBuilder, reading: Reading) -> None:
    starts = [claim.all("when")[0] for _, claim in reading.claims("takes_effect")]
    days = {date.fromisoformat(start.least or min(start.values)) for start in starts}
    offered = {clause.sentence for clause, _ in reading.claims("offer")}
    for clause, claim in reading.claims(*PRICE_CLAIMS):
        is_unsure = claim.qualifiers and claim.is_guess
        if is_unsure or len(days) > 1 or clause.sentence in offered:
            builder.at_odds.append(clause)
        if not is_unsure:
            with suppress(Unsettled):
                _NewPrice(builder, clause, claim, min(days, default=None)).add()


@dataclass(frozen=True)
class _NewPrice:
    builder: ChangeBuilder
    clause: Clause
    claim: Claim
    effective_on: date | None

    def add(self) -> None:
        """A price that names no order, or takes effect on a later day, is for the supplier's offer."""
        resolver, quote, orders = self.builder.resolver, self.clause.sentence, self.claim.all("order")
        is_general = self.effective_on or any(claim.type == "all_prices" for claim in self.clause.claims)
        if not (orders or makes(self.clause, "open_order")) or (
            is_general and not any(order.text in quote for order in orders)
        ):
            self._add_to_offers()
            return
        lines = resolver.lines(self.claim.values, quote)
        if self.claim.all("amount") and len({line.sku for line in lines}) > 1:
            fitting = [
                line for line in lines if line.unit_price in (*self._amounts("former"), *self._amounts("amount"))
            ]
            lines = fitting if len({line.sku for line in fitting}) == 1 else resolver.one_of(lines, quote)
        self.builder.settled.update(lines)
        for line in lines:
            self._add(line.key, line.unit_price, line.currency, line.label)

    def _add_to_offers(self) -> None:
        resolver, quote, is_amount = self.builder.resolver, quoted(self.clause.sentence), bool(self.claim.all("amount"))
        skus, book = [sku for item in self.claim.all("item") for sku in item.values], resolver.book
        supplier = resolver.supplier or resolver.asker.ask(
            f"Whose price is {quote}?", {name: name for name in book.sellers(skus)}
        )
        offers, is_of_all = book.offers(supplier), any(claim.type == "all_prices" for claim in self.clause.claims)
        if is_of_all and not any(item.text in self.clause.sentence for item in self.claim.all("item")):
            skus = []  # An item of an earlier sentence does not narrow "all our prices".
        matching = [offer for offer in offers if offer["sku"] in skus] if skus else offers
        by_old_price = [offer for offer in matching if offer["unit_price"] in self._amounts("former")]
        matching = by_old_price or matching
        is_unclear = len({offer["sku"] for offer in matching}) > 1 and (is_amount or not (skus or is_of_all))
        if supplier and (is_unclear or not matching):
            options = {
                offer["sku"]: [other for other in offers if other["sku"] == offer["sku"]]
                for offer in matching or offers
            }
            options = options if is_amount or skus else {"All of them": offers, **options}
            matching = resolver.asker.ask(f"Which of the offers of {supplier} is {quote} about?", options) or []
        for offer in matching[: 1 if is_amount else None]:
            key = {name: offer[name] for name in ("supplier", "sku", "min_order_qty")}
            currency = offer["currency"] or book.company.profile.currency
            self._add(key | {"effective_on": self.effective_on}, offer["unit_price"], currency, offer["sku"])

    def _add(self, key: dict[str, Any], old: Decimal | None, currency: str, label: str) -> None:
        values = [value for value in self._possible(key, old) if PRICE_PLACES <= value <= _HIGHEST_PRICE]
        likely = [
            value for value in values if not old or old / _LARGEST_PRICE_FACTOR <= value <= old * _LARGEST_PRICE_FACTOR
        ]
        money, quote = self.claim.first("amount") or self.claim.first("step"), self.clause.sentence
        is_foreign = money and money.units and currency not in money.units
        new = likely[0] if len(likely) == 1 and not is_foreign else None
        question = f"What is the new price of one unit of {label}, in {currency}, by {quoted(quote)}?"
        new = new or self.builder.resolver.asker.number(question, () if is_foreign else values)
        if not new or not PRICE_PLACES <= new <= _HIGHEST_PRICE:
            return
        current, proposed = (Terms(unit_price=price and Decimal(decimal_text(price, 2))) for price in (old, new))
        change = Change(kind="price", **key, currency=currency, current=current, proposed=proposed, quote=quote)
        self.builder.changes[change.matter] = change
        if new != old:
            facts = {"po": change.po, "sku": change.sku, "unit_price": decimal_text(new, 2), "currency": currency}
            self.builder.add_facts(facts | {"effective_on": change.effective_on}, quote, change.supplier)

    def _possible(self, key: dict[str, Any], old: Decimal | None) -> list[Decimal]:
        """Returns each price of one stock unit that the claim could mean."""
        per, sign = self.claim.first("per"), -1 if self.claim.type == "price_cut" else 1
        size = (
            self.builder.units.priced_size(key["sku"], key["supplier"], per.unit) * float(per.values[0]) if per else 1
        )
        if amounts := self._amounts("amount"):
            return [per_stock_unit(amount, size) for amount in amounts]
        steps = [per_stock_unit(step, size) for step in self._amounts("step")]
        steps += [(old * percent / 100).quantize(PRICE_PLACES) for percent in self._amounts("percent") if old]
        return [old + sign * step for step in steps if old]

    def _amounts(self, name: str) -> list[Decimal]:
        return [number for value in self.claim.all(name) for number in value.numbers if number <= _HIGHEST_PRICE]
