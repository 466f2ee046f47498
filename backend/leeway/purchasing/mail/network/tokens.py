"""Cuts a mail into the words and values that the network reads, each with flags that need no order line."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from leeway.domain.readings import CandidateValue, Clause, Passage, Reading
from leeway.extraction.classifier import keys_of
from leeway.extraction.words import Word, words_of

_PUNCTUATION = {
    "stop": re.compile("[.!\u3002\uff01]"),
    "comma": re.compile("[,\uff0c\u3001]"),
    "semicolon": re.compile("[;\uff1b]"),
    "colon": re.compile("[:\uff1a]"),
    "question": re.compile("[?\uff1f]"),
    "dash": re.compile("[-\u2013\u2014]"),
    "arrow": re.compile("[>\u2192]"),
    "slash": re.compile("[/|]"),
    "plus": re.compile(r"[+&]"),
    "at": re.compile("[@=]"),
    "opening": re.compile("[(\uff08]"),
    "closing": re.compile("[)\uff09]"),
    "line break": re.compile("\n"),
    "paragraph": re.compile("\n\\s*\n"),
}
_WORDLESS = ("order", "line", "item", "party", "contact")
"""The words of these differ from company to company, so the network is not shown them."""
_LARGEST = {"quantity": 10**12, "money": 10**12, "percent": 1000, "duration": 1000}


@dataclass(frozen=True)
class MailToken:
    passage: int
    word: Word
    keys: tuple[str, ...]
    """Its words in lower case, with every number alike. A date may have several."""
    flags: frozenset[str]

    def value(self, *types: str) -> CandidateValue | None:
        """Returns its candidate, if that is of one of the types and not absurdly large."""
        value = self.word.candidate
        if not (value and value.type in types and value.values):
            return None
        return None if value.type in _LARGEST and max(map(abs, value.numbers)) > _LARGEST[value.type] else value

    @property
    def numbers(self) -> list[float]:
        value = self.value("quantity", "money")
        return [float(number) for number in value.numbers] if value else []

    @property
    def is_context(self) -> bool:
        return "context" in self.flags


def tokens_of(
    passages: Sequence[Passage], candidates: Sequence[Sequence[CandidateValue]], written_on: date
) -> list[MailToken]:
    """Of quoted text, which claims nothing, only the records that it names are kept. A subject is kept whole."""
    tokens = []
    for index, passage in enumerate(passages):
        words = words_of(passage.text, 0, len(passage.text), candidates[index])
        for word, following in zip(words, (*words[1:], None), strict=False):
            is_wordless = word.candidate and word.candidate.type in _WORDLESS
            if passage.is_context and index and not is_wordless:
                continue
            gap = passage.text[word.end : following.start if following else None]
            flags = {name for name, marks in _PUNCTUATION.items() if marks.search(gap)}
            flags.update(_flags(passage.text[word.start : word.end], word.candidate, written_on))
            flags.update(name for name, is_so in (("context", passage.is_context), ("last", not following)) if is_so)
            keys = () if is_wordless else keys_of(words_of(passage.text, word.start, word.end, ()))
            tokens.append(MailToken(index, word, tuple(keys), frozenset(flags)))
    return tokens


def clause_of(reading: Reading, token: MailToken) -> Clause:
    return next(clause for clause in reversed(reading.clauses) if clause.place <= (token.passage, token.word.start))


def _flags(text: str, value: CandidateValue | None, written_on: date) -> Iterator[str]:
    if text[0].isupper():
        yield "capitals" if text.isupper() else "capital"
    if value is None:
        return
    yield value.type
    shapes = {"vague": value.vague, "range": value.least, "ambiguous": len(value.values) > 1, "unit": value.units}
    yield from (f"{value.type} {shape}" for shape, is_so in shapes.items() if is_so)
    if value.type == "date":
        days = (max(value.days) - written_on).days
        yield "past" if days < 0 else "today" if days == 0 else "within a week" if days <= 7 else "to come"
