"""Pieces of a text with their positions, so that a fact can quote its source."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

from leeway.extraction.values.folding import fold
from leeway.extraction.values.languages import SPACED_LANGUAGES, language, listed_in_any_language

_BOUNDARY = re.compile(
    r"(?<![.!?])(?P<stop>[.!?]+[\"')\u201c\u201d\xbb]*)\s+"
    r"|[\u3002\uff01\uff1f]+[\u300d\u300f\u201d\uff09]*\s*"
    r"|(?:ครับ|ค่ะ|คะ) +"  # Thai has no full stop, but these words end a sentence.
    r"|\n[ \t\r]*\n\s*"
    r"|\n(?=[ \t]*(?:[-*\u2022>|]|\d{1,2}[.)]\s))"
    r"|(?P<wrap>\n)"
)
_LAST_WORD = re.compile(r"(?<![a-z\d'])[a-z]+(?:\. ?[a-z])*$|[\u0e01-\u0e4e]$")
_ORDINAL = re.compile(r"(?<![\d,])\d\d?$")
_SURELY_AN_ORDINAL = re.compile(r"(?:^\s*|\b(?:am|zum|vom|bis|den|dem|der|ab) )\d\d?$")
_RUNS_ON = re.compile(
    r"\b(?:the|of|to|on|by|for|and|is|be|will|until|from|in|at|a|po|order|der|die|den|am|zum|vom|für|und|bestellung"
    r"|el|del|de|le|du|il|pedido|commande|ordine|op|het|nr\.?)$",
    re.I,
)
_WRAPPED_AT = 55
_PAUSES = (";", "\n", ", ", " ")
"""Where to break a sentence that is too long, the best first."""


@dataclass(frozen=True)
class Span:
    start: int
    end: int
    text: str

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end

    def holds(self, other: "Span") -> bool:
        return self.start <= other.start and other.end <= self.end


SpanT = TypeVar("SpanT", bound=Span)


def span_of(text: str, start: int, end: int) -> Span:
    """Returns the span without the white space at either end."""
    piece = text[start:end]
    start += len(piece) - len(piece.lstrip())
    return Span(start, start + len(piece.strip()), piece.strip())


def sentences(text: str) -> list[Span]:
    """Splits a text into sentences. A table or list row is one, and a line wrapped by a mail program is rejoined."""
    spans, start = [], 0
    for boundary in _BOUNDARY.finditer(text):
        if not _continues(text, boundary):
            spans.append(span_of(text, start, boundary.end()))
            start = boundary.end()
    return [span for span in (*spans, span_of(text, start, len(text))) if span.text]


def short_sentences(text: str, longest: int) -> Iterator[Span]:
    """Yields the text's sentences, with any that is over `longest` characters in several pieces."""
    for sentence in sentences(text):
        start = sentence.start
        while sentence.end - start > longest:
            pauses = (text.rfind(pause, start + longest // 2, start + longest) for pause in _PAUSES)
            end = next((position + 1 for position in pauses if position >= 0), start + longest)
            if (piece := span_of(text, start, end)).text:
                yield piece
            start = end
        yield span_of(text, start, sentence.end)


def without_overlaps(spans: Iterable[SpanT], taken: Iterable[Span] = ()) -> list[SpanT]:
    """Returns the spans in the text's order, without overlaps. Of two that overlap, the one listed first stays."""
    used = {position for span in taken for position in range(span.start, span.end)}

    def free() -> Iterator[SpanT]:
        for span in spans:
            if used.isdisjoint(range(span.start, span.end)):
                used.update(range(span.start, span.end))
                yield span

    return sorted(free(), key=lambda span: span.start)


def text_before(text: str, position: int, characters: int = 40) -> str:
    return text[max(position - characters, 0) : position]


def _continues(text: str, boundary: re.Match[str]) -> bool:
    line = text_before(text, boundary.start(), 200).rpartition("\n")[2].rstrip()
    following = text[boundary.end() : boundary.end() + 1]
    if boundary["wrap"]:
        if "\t" in line or "|" in line or line.endswith(":"):
            return False
        if following.islower() and not line.endswith(",") and len(line) >= _WRAPPED_AT // 2:
            return True
        return bool(_RUNS_ON.search(line)) or (len(line) >= _WRAPPED_AT and not _starts_alike(line, text, boundary))
    if boundary["stop"] != "." or boundary[0].count("\n") > 1:
        return False
    line, rest = fold(line[-40:]), text[boundary.end() : boundary.end() + 20]
    if _ORDINAL.search(line):
        return bool(_SURELY_AN_ORDINAL.search(line)) or _may_follow_an_ordinal(rest, line)
    last_word = _LAST_WORD.search(line)
    return last_word is not None and _is_abbreviation(last_word[0].replace(" ", ""), following, line)


def _may_follow_an_ordinal(rest: str, line: str) -> bool:
    """Returns whether the rest goes on from "12." as a month does, or from "12.03." in lower case."""
    word = re.match(r"[a-z]*", fold(rest))
    if rest[:1] in ("-", "\u2013") or (rest[:1].islower() and re.search(r"\d\.\d\d?$", line)):
        return True
    return word is not None and word[0] in _words_after_ordinals()


def _is_abbreviation(word: str, following: str, line: str) -> bool:
    if word in listed_in_any_language("abbreviation") or not word.isascii():
        return True
    if (following.islower() or following.isdigit()) and word in listed_in_any_language("closing_abbreviation"):
        return True
    follows_a_day = bool(re.search(r"\d\.? (?:de )?[a-z]+$", line))
    if following.isdigit() or (following.islower() and follows_a_day):
        return word in listed_in_any_language("abbreviation_before_a_number") or word in _short_calendar_names()
    return False


@cache
def _words_after_ordinals() -> frozenset[str]:
    german = language("de")
    return frozenset(
        {*german.words("month"), *german.words("short_month"), "kw", "kalenderwoche", "hafta", "bis", "und"}
    )


@cache
def _short_calendar_names() -> frozenset[str]:
    lists = (language(code).words(name) for code in SPACED_LANGUAGES for name in ("short_month", "short_weekday"))
    return frozenset(word for words in lists for word in words) - listed_in_any_language("no_abbreviation")


def _starts_alike(line: str, text: str, boundary: re.Match[str]) -> bool:
    """Returns whether both lines begin with an id or as "Pos. 1" does, and so are a list and no paragraph."""
    opening = re.compile(r"\s*(?:[-*\u2022]\s*)?[A-Za-z]{0,5}[ #-]{0,2}\d{3}")
    label = re.match(r"\s*([A-Za-z]+\.? ?)\d", line)
    has_its_label = label and re.compile(rf"\s*{re.escape(label[1])}\d").match(text, boundary.end())
    return bool(has_its_label or (opening.match(line) and opening.match(text, boundary.end())))
