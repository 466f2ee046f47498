"""Finds a record's id in text, however it was typed: "PO 4471", "po#4471" and "order 4471" are all PO-4471."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from unicodedata import normalize

from leeway.extraction.spans import Span, text_before, without_overlaps
from leeway.extraction.values.folding import UNSPACED, fold
from leeway.extraction.values.languages import SPACED_LANGUAGES, any_of, language, listed_in_any_language

_RUN = re.compile(r"[^\W\d_]+|\d+")
_TOKEN = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")
_NUMBER = re.compile(r"\d+(?:[-/]\d+)*[a-z]?(?![a-z\d])")
_JOINT = re.compile(r"[ \u00a0]?[-\u2010-\u2013#/._:]{0,2}\s?")
_GAP = r"[\s.:#-]{0,6}"
_LISTED = re.compile(r" {0,3}(?:,? {0,3}(?:and|or|und|sowie|y|et|e|en|i|oraz|ve|&|\+)|[,/、和及と]|และ) {0,3}#?")
_NO_ID = re.compile(r"[a-z]{5}\.\s|[:\s](?:20\d\d-[01]\d-[0-3]\d|\d\d?[-/]\d\d?(?:[-/](?:20)?\d\d)?)$", re.I)
"""A number in the next sentence, or a date, as in "for the whole order: 2027-09-17"."""
_MOST_TOKENS = 8
_SHORTEST_BARE = 4
_OPENING = 3


@dataclass(frozen=True)
class IdMention(Span):
    ids: tuple[str, ...]
    """As they are spelled in the data. Several where it fits several, and none where it is not on record."""

    @property
    def id(self) -> str | None:
        return self.ids[0] if len(self.ids) == 1 else None


class KnownIds:
    """An index of a table's ids. Build it once: a search then doesn't depend on their number."""

    def __init__(self, ids: Iterable[str | None], labels: Sequence[str] = ()) -> None:
        """`labels` are the words after which a number alone is one of these ids, such as "order".

        Those that the word lists know, such as "order" and "invoice", bring their words in the other languages.
        """
        self._whole: dict[str, list[str]] = {}
        self._tails: dict[str, list[str]] = {}
        prefixes = set()
        for known in dict.fromkeys(filter(None, ids)):
            runs = _runs(known)
            for key in {_key(runs), "".join(runs)}:
                self._whole.setdefault(key, []).append(known)
            numbered = next((position for position, run in enumerate(runs) if run.isdecimal()), None)
            if numbered is not None:
                prefixes.add("".join(runs[:numbered]))
                for tail in {_key(runs[numbered:]), *([_key(runs[-1:])] if len(runs[-1]) > 2 else [])}:
                    self._tails.setdefault(tail, []).append(known)
        openings = {key[:_OPENING] for key in self._whole}
        self._openings = {opening[:length] for opening in openings for length in range(_OPENING + 1)}
        """How the keys begin, so that a search gives up at once on most words."""
        words = {*labels, *(prefixes - {""} if len(prefixes) <= 20 else ())}
        self._label, self._label_after = _label_patterns(frozenset(map(fold, filter(None, words))))

    def find(self, text: str, *, bare: bool = False, unknown: bool = False) -> list[IdMention]:
        """Returns the ids in a text.

        With `bare`, a number of four digits or more needs no label. With `unknown`, a labelled number that is not on
        record is reported too, with no ids.
        """
        folded = fold(text)
        labelled = [*self._labelled(text, folded), *self._labelled_after(text, folded)]
        mentions = [*self._spelled_out(text), *(mention for mention in labelled if mention.ids)]
        mentions.sort(key=lambda mention: mention.start - mention.end)
        if unknown:
            mentions += (mention for mention in labelled if not mention.ids and _may_be_an_id(mention.text))
        return without_overlaps((*mentions, *(self._bare(text, folded) if bare else ())))

    def _spelled_out(self, text: str) -> Iterator[IdMention]:
        tokens = list(_TOKEN.finditer(text))
        for position, first in enumerate(tokens):
            if not self._could_begin_an_id(first[0]) or re.search(r"(?a)\w-$", text_before(text, first.start(), 2)):
                continue
            runs: list[str] = []
            end = first.start()
            for token in tokens[position : position + _MOST_TOKENS]:
                if not _JOINT.fullmatch(text, end, token.start()):
                    break
                runs, end = [*runs, *_runs(token[0])], token.end()
                if not self._could_begin_an_id(" ".join(runs)):
                    break
                written = text[first.start() : end]
                ids = self._whole.get(_key(runs)) or (
                    self._whole.get("".join(runs)) if len("".join(runs)) > 9 else None
                )
                if ids and _stands_alone(written, ids):
                    yield IdMention(first.start(), end, written, _best(ids, written))

    def _could_begin_an_id(self, written: str) -> bool:
        return not self._openings.isdisjoint(_openings_of(written[:40]))

    def _labelled_after(self, text: str, folded: str) -> Iterator[IdMention]:
        """Yields ids as Turkish and Chinese label them, as in "4471号订单"."""
        for match in self._label_after.finditer(folded):
            written = text[match.start() : match.end()]
            yield IdMention(*match.span(), written, _best(self._tails.get(_key(_runs(match[1])), []), written))

    def _labelled(self, text: str, folded: str) -> Iterator[IdMention]:
        for label in self._label.finditer(folded):
            start, position, digits = label.start(), label.end(), 0
            while (match := _NUMBER.match(folded, position)) and not _counts_something().match(folded, match.end()):
                ids = self._tails.get(_key(_runs(match[0])), [])
                if not ids and (head := re.match(r"\d+(?=/)", match[0])):
                    match, ids = (
                        _NUMBER.match(folded, position, position + head.end()) or match,
                        self._tails.get(head[0], []),
                    )
                if digits and len(match[0]) != digits:
                    break
                written = text[start : match.end()]
                yield IdMention(start, match.end(), written, _best(ids, written))
                if not (joint := _LISTED.match(folded, match.end())):
                    break
                start, position, digits = joint.end(), joint.end(), len(match[0])

    def _bare(self, text: str, folded: str) -> Iterator[IdMention]:
        for match in re.finditer(rf"(?<![a-z\d_./$€£-])(?<!\d,)\d{{{_SHORTEST_BARE},}}(?![a-z\d_-])", folded):
            other = _other_label().search(folded, max(match.start() - 40, 0), match.start())
            ids = self._tails.get(_key([match[0]]))
            if ids and not other and not _counts_something().match(folded, match.end()):
                yield IdMention(*match.span(), text[match.start() : match.end()], tuple(ids))


@lru_cache(maxsize=100)
def _label_patterns(labels: frozenset[str]) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Returns the patterns of a label before its number, and of a number with its label after it."""
    translated = {word for label in labels for word in listed_in_any_language("label", label)}
    dotted = {".".join(label) for label in labels if len(label) == 2 and label.isalpha()}
    plurals = {label + ending for label in labels for ending in ("s", "'s")}
    label, sign = any_of({*labels, *translated, *dotted, *plurals}), any_of(listed_in_any_language("number_sign"))
    numbered = any_of(listed_in_any_language("numbered"))
    return (
        re.compile(rf"(?<![a-z\d_-]){label}(?:{_GAP}{sign})?{_GAP}(?=\d)"),
        re.compile(rf"(?<![a-z\d-])(\d{{1,20}}) ?{numbered} ?{label}"),
    )


@cache
def _counts_something() -> re.Pattern[str]:
    """Returns the pattern of what follows a quantity, a duration or the day of a month."""
    units = {*listed_in_any_language("count_unit", "piece"), *listed_in_any_language("duration_unit")}
    plain = {unit for unit in units if len(unit) > 2 and unit.isascii()} - {"item", "items", "part", "parts"}
    month = any_of({name for code in SPACED_LANGUAGES for name in language(code).words("month")} - {"may"})
    unit = any_of({*plain, "%", "kg", "days", "weeks", "件", "个", "個", "月", "ชิ้น"})
    return re.compile(rf"[.,/:]\d| ?{unit}|(?<!\d{{3}})\.? (?:de )?{month}")


@cache
def _other_label() -> re.Pattern[str]:
    labels = {word for label in ("invoice", "quote") for word in listed_in_any_language("label", label)}
    label = any_of({*labels, "ticket", "ext", "tel", "box", "so", "lot", "part"})
    return re.compile(rf"{label}(?:{_GAP}{any_of(listed_in_any_language('number_sign'))})?{_GAP}$")


def _runs(written: str) -> list[str]:
    return _RUN.findall(normalize("NFKC", written).upper())


def _key(runs: Sequence[str]) -> str:
    """Returns an id's lookup key: letters run together, and numbers stay apart and lose their leading zeros."""
    return "".join(f"{run.lstrip('0')}|" if run.isdecimal() else run for run in runs).removesuffix("|")


@lru_cache(maxsize=10_000)
def _openings_of(written: str) -> tuple[str, str]:
    """Returns how each of the two keys that it is looked up by begins."""
    runs = _runs(written)
    return _key(runs)[:_OPENING], "".join(runs)[:_OPENING]


def _stands_alone(written: str, ids: Sequence[str]) -> bool:
    """Returns whether it is an id with no label. A short number isn't, nor a word spelled otherwise in the data."""
    if not any(char.isalpha() for char in written):
        return sum(map(str.isdecimal, written)) > 5
    return any(char.isdecimal() for char in written) or written in ids or (len(written) > 5 and "-" in written)


def _may_be_an_id(written: str) -> bool:
    return sum(map(str.isdecimal, written)) >= 3 and not _NO_ID.search(written)


def _best(ids: Sequence[str], written: str) -> tuple[str, ...]:
    exact = [known_id for known_id in ids if known_id.casefold() == written.casefold()]
    return tuple(exact if len(exact) == 1 else dict.fromkeys(ids))
