"""Finds a mail's orders, lines, items and priced units, beside the values that every kind finds."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from leeway.domain.readings import CandidateValue
from leeway.extraction.candidates import CandidateFinder, Finder, candidate_at, id_finder
from leeway.extraction.spans import Span, text_before
from leeway.extraction.values.conventions import Conventions
from leeway.extraction.values.languages import ENGLISH
from leeway.feeds.meaning.unit_names import is_known_unit
from leeway.purchasing.mail.item_names import ItemNames
from leeway.purchasing.mail.order_book import MailedLine, OrderBook

_NUMBER_SIGN = r"(?:n[or]\.?|n\.?[°º]|n\.|#)"
_LINE = re.compile(
    r"(?<![a-z])(?<!production )(?<!assembly )(?:line items?|lines?|ln|(?P<item>[ií]te[mn]s?)"
    r"|pos(?:itio?n?|izion)\w*|pos|postes?|l[ií]neas?|partidas?|lignes?|rig[ah]e?|linhas?|(?:order)?regels?"
    r"|poz(?:ycj\w+)?|sat\u0131r|kalem|明細|行|项次"
    rf"|รายการที่|บรรทัดที่)\.?[ .:\t]*{_NUMBER_SIGN}? ?(?P<number>\d{{1,9}})(?![\da-z%]|[./,]\d)"
    r"|(?:第 ?|(?<![\d-]))(?P<counted>\d{1,3})(?: ?(?:行目|行|项|項)|\. (?:kalem|sat\u0131r)\w*)",
    re.I,
)
_LINE_SUFFIX = re.compile(r"[/-](\d{1,3})(?![\w/-])")
_LISTED = re.compile(r"\s*(?:[,&+/、和与]|,? ?(?:and|und|y|et|e|en|i|oraz|ve)|(?P<range>[-\u2013]|to|through|bis))\s*")
_PER = re.compile(
    r"(?:\b(?:per|pro|je|por|par|za)\s|(?P<weak>/ ?|\b(?:an?|la|le|al|el|o)\s))"
    r"(?P<lot>100|1[,.]?000|hundred|thousand)?\s?(?P<unit>[^\W\d]+)?|\b(?:each|ea|apiece|cad\w*|c/u)\b",
    re.I,
)
_IS_A_PRICE = re.compile(r"\d+[.,]\d\d?(?: ?(?:each|ea))?")
_NUMBERING = re.compile(r"(?<![^\n(])\d(?=[.)] )|(?<=[a-z]\()\d(?=\))|(?i:one)\b")
_FIRST_CELL = re.compile(r"(?<![^\n])\d{1,3}(?:  |\t)")
_PERSON = re.compile(r"\A[A-Z]\w+(?: [A-Z]\w+)?(?=,| -)|^[A-Z]\w+(?: [A-Z]\w+)?(?=\s+P\.?\s?S\b)", re.M)
"""One who is called by name, or who signs above a postscript."""
_JAPANESE_WRITER = re.compile(r"(?<=お世話になっております。)\s*\w{1,20}の\w{1,5}(?=です)")
_MOST_NAMES = 500
"""Only so many of a mail's items are known by their names."""
_LOTS = {None: "1", "100": "100", "hundred": "100"}


@dataclass(frozen=True)
class MailFinder:
    """A `Finder` for any part of one mail."""

    book: OrderBook
    supplier: str | None
    written_on: date
    whole_text: str

    def __call__(self, text: str) -> list[CandidateValue]:
        candidates: list[CandidateValue] = []
        for candidate in self._finder(text):
            candidates.append(self._retyped(candidate, candidates[-1] if candidates else None, text))
        units, writer = _priced_units(text, candidates), _people(text, _JAPANESE_WRITER)
        return sorted(_apart((*writer, *units, *candidates, *_people(text, _PERSON))), key=lambda value: value.start)

    @cached_property
    def orders(self) -> list[str]:
        """The orders on record that the mail names."""
        return list(dict.fromkeys(po for order in self._orders(self.whole_text) for po in order.values))

    @cached_property
    def _finder(self) -> Finder:
        skus = [line.sku for line in self._open_lines] or self.book.skus_of(self.supplier)
        conventions = Conventions.of(self.whole_text)
        names = ItemNames(self.book.names(skus[:_MOST_NAMES]), is_translated=conventions.code != ENGLISH)
        own = (self._orders, id_finder("item", self.book.items), self._lines, self._parties, names)
        return CandidateFinder(self.written_on, own, conventions=conventions)

    def _orders(self, text: str) -> Iterator[CandidateValue]:
        """A number with no label counts only if it is an open order of the writer's."""
        labelled = {mention.start for mention in self.book.orders.find(text, unknown=True)}
        for mention in self.book.orders.find(text, bare=True, unknown=True):
            own = [po for po in mention.ids if self.book.is_open(po, self.supplier)]
            if own or (mention.start in labelled and (mention.ids or not self.book.items.find(mention.text))):
                sign = re.search(rf"(?i)\b{_NUMBER_SIGN} ?$", text_before(text, mention.start, 6))
                start = mention.start - len(sign[0] if sign else "")
                yield candidate_at(Span(start, mention.end, text[start : mention.end]), "order", own or mention.ids)
                if suffix := _LINE_SUFFIX.match(text, mention.end):
                    yield candidate_at(Span(*suffix.span(), suffix[0]), "line", [suffix[1]])

    def _lines(self, text: str) -> Iterator[CandidateValue]:
        for match in _LINE.finditer(text):
            number = match["number"] or match["counted"]
            is_sku = match["item"] and self.book.names([number]) and number not in self._line_numbers
            yield candidate_at(Span(*match.span(), match[0]), "item" if is_sku else "line", [number])

    def _parties(self, text: str) -> Iterator[CandidateValue]:
        """The name of Corran Seals is neither an unknown word nor an item."""
        for name in filter(None, (self.supplier, self.book.company.profile.name)):
            for match in re.finditer(rf"(?i)(?<!\w){re.escape(name)}(?!\w)", text):
                yield candidate_at(Span(*match.span(), match[0]), "party", [name])

    @cached_property
    def _open_lines(self) -> list[MailedLine]:
        return [line for po in self.orders for line in self.book.lines(po)]

    @cached_property
    def _due(self) -> set[date]:
        return {line.latest_date for line in self._open_lines}

    @cached_property
    def _line_numbers(self) -> set[str]:
        return {line.line for line in self._open_lines if line.line}

    def _retyped(self, candidate: CandidateValue, previous: CandidateValue | None, text: str) -> CandidateValue:
        """Flags what is past or on record. A bare number may be the next in a list of lines, or a price."""
        if candidate.type == "date" and (max(candidate.days) <= self.written_on or set(candidate.days) == self._due):
            return candidate.model_copy(update={"is_no_news": True})
        if candidate.type != "quantity":
            return candidate
        joint = previous and previous.type == "line" and _LISTED.fullmatch(text, previous.end, candidate.start)
        if previous and joint and candidate.text in self._line_numbers:
            span = range(int(previous.values[-1]) + 1, int(candidate.text)) if joint["range"] else ()
            between = sorted(number for number in self._line_numbers if number.isdecimal() and int(number) in span)
            return candidate.model_copy(update={"type": "line", "values": (*between, candidate.text), "least": None})
        if candidate.text in self._line_numbers and _FIRST_CELL.match(text, candidate.start):
            return candidate.model_copy(update={"type": "line"})
        if not candidate.unit and _NUMBERING.match(text, candidate.start):
            return candidate.model_copy(update={"type": "numbering"})
        if _IS_A_PRICE.fullmatch(candidate.text):
            return candidate.model_copy(update={"type": "money", "units": ()})
        is_total = len(self._open_lines) == 1 and self._open_lines[0].to_come in map(float, candidate.numbers)
        return candidate.model_copy(update={"is_no_news": True}) if is_total else candidate


def _people(text: str, pattern: re.Pattern[str]) -> Iterator[CandidateValue]:
    """Each word is a candidate of its own, so that a cue is still found in "Order Cancelled, sorry"."""
    for match in pattern.finditer(text):
        for word in re.compile(r"\w+").finditer(text, *match.span()):
            yield candidate_at(Span(*word.span(), word[0]), "person", [])


def _priced_units(text: str, candidates: Sequence[CandidateValue]) -> Iterator[CandidateValue]:
    """Yields words such as "per 100" and "a box". "Each", a slash or an article counts only just after an amount."""
    amount_ends = {candidate.end for candidate in candidates if candidate.type == "money"}
    for match in _PER.finditer(text) if amount_ends or len(text) < 30 else ():
        unit, lot = match["unit"] if match["unit"] and is_known_unit(match["unit"]) else None, match["lot"]
        follows_an_amount = not amount_ends.isdisjoint((match.start(), match.start() - 1))
        is_each = not (match["unit"] or lot) and match[0][-1].isalpha()
        if (unit or lot or is_each) and (follows_an_amount or (unit and not match["weak"])):
            end = match.end("lot") if lot and not unit else match.end()
            span, size = Span(match.start(), end, text[match.start() : end]), _LOTS.get(lot and lot.lower(), "1000")
            yield candidate_at(span, "per", [size], units=(unit.lower(),) if unit else ())


def _apart(candidates: Sequence[CandidateValue]) -> Iterator[CandidateValue]:
    """Yields the candidates that overlap no earlier one."""
    covered: set[int] = set()
    for candidate in candidates:
        if covered.isdisjoint(positions := range(candidate.start, candidate.end)):
            covered.update(positions)
            yield candidate
