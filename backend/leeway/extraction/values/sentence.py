"""A sentence in the plain form that the patterns for values are written for."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from leeway.domain.readings import CandidateValue
from leeway.extraction.spans import Span
from leeway.extraction.values.folding import fold
from leeway.extraction.values.languages import Language
from leeway.extraction.values.number_words import numbers_in_words

TAKEN = "\0"
_LOOKS_BACK = 50


class PlainSentence:
    """Its `text` is folded, has digits for number words and single spaces, and is blanked where a value was taken."""

    def __init__(self, span: Span, taken: Iterable[CandidateValue], language: Language, *, is_sure: bool) -> None:
        self.language, self._span = language, span
        self.is_sure = is_sure
        """Whether the language is sure enough to settle "3/4" and "1.200"."""
        written = span.text
        for candidate in taken:
            written = blanked(written, max(candidate.start - span.start, 0), candidate.end - span.start)
        folded = fold(written)
        changes = [(number.start, number.end, number.digits) for number in numbers_in_words(written, folded, language)]
        gaps = re.finditer(" {2,}", folded)
        changes += (
            (*gap.span(), " " if len(gap[0]) == 2 or "\n" in written[slice(*gap.span())] else "\t") for gap in gaps
        )
        self.text, self._starts, self._ends = "", list[int](), list[int]()
        position = 0
        for start, end, replacement in (*sorted(changes), (len(folded), len(folded), "")):
            if start >= position:
                self.text += folded[position:start] + replacement
                self._starts += (*range(position, start), *[start] * len(replacement))
                self._ends += (*range(position + 1, start + 1), *[end] * len(replacement))
                position = end

    def matches(self, template: str) -> Iterator[re.Match[str]]:
        return self.language.pattern(template).finditer(self.text)

    def before(self, position: int, template: str) -> re.Match[str] | None:
        """Returns the longest match that ends at the position."""
        return self.language.pattern(f"(?:{template})$").search(self.text, max(position - _LOOKS_BACK, 0), position)

    def after(self, position: int, template: str) -> re.Match[str] | None:
        return self.language.pattern(template).match(self.text, position)

    def meaning(self, name: str, phrase: str) -> str:
        return self.language.words(name)[phrase]

    def written(self, start: int, end: int) -> str:
        """Returns that part as its writer wrote it."""
        end = min(end, len(self.text))
        return self._span.text[self._starts[start] : self._ends[end - 1]] if start < end else ""

    def take(self, start: int, end: int, value_type: str, values: Iterable[str], **fields: Any) -> CandidateValue:
        """Returns that part as a candidate, and blanks it so that no later pattern reads it again."""
        self.text = blanked(self.text, start, end)
        return CandidateValue(
            type=value_type,
            text=self.written(start, end),
            start=self._span.start + self._starts[start],
            end=self._span.start + self._ends[end - 1],
            values=tuple(values),
            **fields,
        )


def blanked(text: str, start: int, end: int) -> str:
    return text[:start] + TAKEN * len(text[start:end]) + text[end:]
