"""Says how each token of a mail stands to one open line: whether it names the line, or repeats its date or price."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from math import isclose, log

from leeway.extraction.candidates import shift_of
from leeway.extraction.words import words_of
from leeway.purchasing.mail.network.tokens import MailToken
from leeway.purchasing.mail.order_book import MailedLine

_SENTENCE_ENDS = ("stop", "question", "line break", "last")
_PART_ENDS = {"has": (), "in sentence": _SENTENCE_ENDS, "in clause": (*_SENTENCE_ENDS, "comma", "semicolon", "dash")}
_STEM_LETTERS = 5
_SHORTEST_NAME_WORD = 3
_NEAR_PRICE_FACTOR = 1.35
_DAYS_LATER = (-8, -1, 0, 3, 10, 30)


@dataclass(frozen=True)
class LineFlags:
    tokens: Sequence[MailToken]
    lines: Sequence[MailedLine]
    item_names: Mapping[str, str]

    def of_mail(self) -> list[set[str]]:
        """Returns each token's flags for the questions that are about no one line."""
        flags = [{"no line", *self._of_book} for _ in self.tokens]
        for own, shared, skus in zip(flags, self._of_any_line, self._skus, strict=True):
            own.update(["another's item"] if skus else [], shared)
        return flags

    def of(self, line: MailedLine) -> list[set[str]]:
        """A token is also told which records are named around it, which an LSTM is slow to learn."""
        names = [self._name(token, skus, line) for token, skus in zip(self.tokens, self._skus, strict=True)]
        flags = [
            {*shared, *self._on_record(token, line)}
            for token, shared in zip(self.tokens, self._of_any_line, strict=True)
        ]
        for own, name in zip(flags, names, strict=True):
            own.update([name] if name else [])
        records = [{name for name in own if name.startswith(("own ", "another's "))} for own in flags]
        for place, parts in self._parts.items():
            for part in parts:
                found = {f"{place} {name}" for at in part for name in records[at]}
                for at in part:
                    flags[at] |= found
        for own, previous, following in zip(flags, _last_named(names), _last_named(names[::-1])[::-1], strict=True):
            own.update((f"after {name}" for name in previous), (f"before {name}" for name in following))
        others = [other for other in self.lines if other != line]
        of_line = {"has siblings"} if any(other.po == line.po for other in others) else set()
        of_line |= {"has a twin"} if any(other.sku == line.sku for other in others) else set()
        return [own | of_line | self._of_book for own in flags]

    @property
    def named_skus(self) -> set[str]:
        return {
            sku
            for token, skus in zip(self.tokens, self._skus, strict=True)
            for sku in skus
            if len(skus) == 1 and not token.is_context
        }

    def _name(self, token: MailToken, skus: set[str], line: MailedLine) -> str | None:
        """Returns whose record the token names, if any."""
        if order := token.value("order"):
            return "own order" if line.po in order.values else "another's order"
        if number := token.value("line"):
            is_own = (line.line or "").lstrip("0") in (text.lstrip("0") for text in number.values)
            return "own number" if is_own else "another's number"
        whose = "another's" if line.sku not in skus else "shared" if len(skus) > 1 else "own"
        return f"{whose} {'item' if token.value('item') else 'word'}" if skus else None

    @cached_property
    def _parts(self) -> dict[str, list[range]]:
        """The positions of the tokens of the whole mail, of each sentence and of each clause."""
        parts = {}
        for place, marks in _PART_ENDS.items():
            ends = [at + 1 for at, token in enumerate(self.tokens[:-1]) if not token.flags.isdisjoint(marks)]
            parts[place] = list(map(range, (0, *ends), (*ends, len(self.tokens))))
        return parts

    @cached_property
    def _of_book(self) -> set[str]:
        counts = {"one order": len({line.po for line in self.lines}), "one line": len(self.lines)}
        named = {po for token in self.tokens if (order := token.value("order")) for po in order.values}
        return {name for name, count in (counts | {"one order named": len(named)}).items() if count == 1}

    @cached_property
    def _skus(self) -> list[set[str]]:
        """For each token, the items that it names or that have its word in their name."""
        skus = {line.sku for line in self.lines}
        stems = {sku: _stems(f"{sku} {self.item_names.get(sku, '')}") for sku in skus}
        return [
            skus.intersection(item.values)
            if (item := token.value("item"))
            else {sku for sku in skus if _stem(token.word.key) in stems[sku]}
            for token in self.tokens
        ]

    @cached_property
    def _of_any_line(self) -> list[set[str]]:
        return [set(self._on_any_record(token)) for token in self.tokens]

    @cached_property
    def _days(self) -> list[date]:
        return [day for token in self.tokens if (when := token.value("date")) for day in when.days]

    @cached_property
    def _numbers(self) -> set[float]:
        return {number for token in self.tokens for number in token.numbers}

    def _on_any_record(self, token: MailToken) -> Iterator[str]:
        if when := token.value("date"):
            yield from ["some date"] if any(line.latest_date in when.days for line in self.lines) else []
            yield from ["latest in mail"] if max(self._days) in when.days else []
            yield from ["earliest in mail"] if min(self._days) in when.days else []
        for number in token.numbers:
            yield from ["some quantity"] if any(number == line.to_come for line in self.lines) else []
            yield from ["some price"] if any(number == _price(line) for line in self.lines) else []

    def _on_record(self, token: MailToken, line: MailedLine) -> Iterator[str]:
        if when := token.value("date"):
            days = min(((day - line.latest_date).days for day in when.days), key=abs)
            yield "own date" if days == 0 else f"later by {sum(days > limit for limit in _DAYS_LATER)}"
        if (duration := token.value("duration")) and shift_of(duration).after(line.latest_date) in self._days:
            yield "own delay"
        for number in token.numbers:
            yield from self._as_quantity(number, line)
            yield from self._as_price(number, line)

    def _as_quantity(self, number: float, line: MailedLine) -> Iterator[str]:
        if number >= line.to_come:
            yield "own quantity" if isclose(number, line.to_come) else "more"
        else:
            yield "most" if number > 0.8 * line.to_come else "few" if number < 0.2 * line.to_come else "fewer"
            yield from ["own parts"] if line.to_come - number in self._numbers else []

    def _as_price(self, number: float, line: MailedLine) -> Iterator[str]:
        def distance(other: MailedLine) -> float:
            return abs(log(number / price)) if number > 0 and (price := _price(other)) else float("inf")

        if distance(line) == 0:
            yield "own price"
        elif distance(line) < log(_NEAR_PRICE_FACTOR):
            yield "own nearest price" if distance(line) == min(map(distance, self.lines)) else "near price"


def _last_named(names: Sequence[str | None]) -> list[tuple[str, ...]]:
    """Returns, for each token, the order that was named last, and any line or item that was named since."""
    named, order, line = [], None, None
    for name in names:
        order, line = (name, None) if name and name.endswith("order") else (order, name or line)
        named.append(tuple(filter(None, (order, line))))
    return named


def _price(line: MailedLine) -> float:
    return max(float(line.unit_price or 0), 0)


def _stems(name: str) -> set[str]:
    keys = (word.key for word in words_of(name, 0, len(name), ()))
    return {_stem(key) for key in keys if len(key) >= _SHORTEST_NAME_WORD or not key.isascii()} - {"for", "and", "with"}


def _stem(key: str) -> str:
    return key.removesuffix("s").removesuffix("e")[:_STEM_LETTERS]
