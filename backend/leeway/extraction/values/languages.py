"""Each language's words for values, from CLDR and from the two word files, and which language a text is in.

A word file has a table for each list, with an entry for each language or for `any`. An entry is a string of
comma-separated phrases, or a table of such strings by what they mean. "nächste|n|r" is a stem with its endings.
"""

import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from importlib.resources import files
from typing import Any

from babel import Locale
from babel.units import format_unit

from leeway.extraction.values.folding import fold

ENGLISH = "en"
SPACED_LANGUAGES = (ENGLISH, "de", "es", "fr", "it", "pt", "nl", "pl", "tr")

_ALSO_IN_ENGLISH = (
    "month",
    "short_month",
    "weekday",
    "relative_day",
    "week_label",
    "count_unit",
    "measure_unit",
    "duration_unit",
)
"""The lists whose English words turn up in any language's mail."""
_CLDR_UNITS = {
    "duration_unit": {name: f"duration-{name}" for name in ("minute", "hour", "day", "week", "month", "year")},
    "measure_unit": {
        **{name: f"mass-{name}" for name in ("kilogram", "gram", "pound", "ounce")},
        **{name: f"volume-{name}" for name in ("liter", "milliliter", "gallon")},
        **{
            name: f"length-{name}"
            for name in ("meter", "kilometer", "centimeter", "millimeter", "mile", "foot", "inch")
        },
        "metric_ton": "mass-tonne",
        "degC": "temperature-celsius",
        "degF": "temperature-fahrenheit",
    },
}
_UNCLEAR_ABBREVIATIONS = {
    "duration_unit": {"m", "a", "y", "min", "mon", "j", "g", "sa", "ora", "dk", "jr", "分"},
    "measure_unit": {"in", "mi", "po", "ons", "pe", "pie", "mil"},
}
_COUNTS_OF_EACH_PLURAL = (1, 2, 5, 1.5)
_UMLAUTS_SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss"})
_SCRIPTS = {
    "ja": re.compile("[\u3040-\u30ff]"),
    "zh": re.compile("[\u3400-\u9fff]"),
    "tr": re.compile("[\u011f\u015f\u0131]|(?<=[a-z])'[td][ae]\\b|(?<=Mart)'"),
    "pl": re.compile("[ąęńśźż]"),
    "th": re.compile("[\u0e01-\u0e3a]"),
}
_SCORED_WORD = re.compile(r"(?<![a-z\d])(?!(?<=\d )am(?![a-z]| \d))[a-z]+")
"""The "am" of "10 am" is not the German word."""
_ID_PREFIX = re.compile(r"\b(?:po ?|[a-z]+)[-#]?(?=\d{3})")
"""The PO of an order's number is no Polish."""
_COMMON_WORD_SCORE = 2
_NOT_WITHIN_A_WORD = "(?!(?<=[a-z])[a-z])"


class Language:
    """One language's word lists, and patterns that refer to them as `<list>`."""

    def __init__(self, code: str) -> None:
        self.code, self.is_spaced = code, code in SPACED_LANGUAGES
        self._lists: dict[str, dict[str, str]] = {}
        self._patterns: dict[str, re.Pattern[str]] = {}

    def words(self, name: str) -> dict[str, str]:
        """Returns a list's folded phrases, each with its meaning."""
        if name not in self._lists:
            borrows = self.code != ENGLISH and name in _ALSO_IN_ENGLISH
            own = {**listed(name, "any"), **dict(self._from_cldr(name)), **listed(name, self.code)}
            self._lists[name] = (language(ENGLISH).words(name) if borrows else {}) | own
        return self._lists[name]

    def pattern(self, template: str) -> re.Pattern[str]:
        if template not in self._patterns:
            expanded = re.sub(r"(?<!\?P)<(\w+)>", lambda name: any_of(self.words(name[1])), template)
            self._patterns[template] = re.compile(expanded)
        return self._patterns[template]

    @cached_property
    def locale(self) -> Locale:
        return Locale(self.code)

    @cached_property
    def is_day_first(self) -> bool | None:
        """None in English, which is written both ways."""
        order = self.locale.date_formats["short"].pattern
        return None if self.code == ENGLISH else order.index("d") < order.index("M")

    def _from_cldr(self, name: str) -> Iterator[tuple[str, str]]:
        if name == "foreign_month":
            months = (month for code in SPACED_LANGUAGES[1:] for month in language(code).words("month").items())
            excluded = {*listed("ordinary_month", "any"), *self.words("month"), *self.words("short_month")}
            yield from (month for month in months if month[0] not in excluded)
        elif name in ("month", "short_month", "weekday", "short_weekday"):
            names = self.locale.months if name.endswith("month") else self.locale.days
            for context in ("format", "stand-alone"):
                for number, word in names[context]["abbreviated" if name.startswith("short") else "wide"].items():
                    yield from ((spelling.rstrip("."), str(number)) for spelling in _spellings(word))
        for meaning, unit in _CLDR_UNITS.get(name, {}).items():
            for length in ("long", "short"):
                written = {format_unit(count, unit, length, "0", self.locale) for count in _COUNTS_OF_EACH_PLURAL}
                words = {fold(text)[1:].strip(" .") for text in written if text[0].isdigit()}
                yield from ((word, meaning) for word in words - _UNCLEAR_ABBREVIATIONS[name] if word)


@cache
def language(code: str) -> Language:
    return Language(code)


def listed(name: str, code: str) -> dict[str, str]:
    """Returns the word files' own phrases for one list and language, folded, each with its meaning."""
    entry = _word_files().get(name, {}).get(code, {})
    phrases: dict[str, str] = {}
    for meaning, text in ({"": entry} if isinstance(entry, str) else entry).items():
        for stem, *endings in (phrase.strip().split("|") for phrase in text.split(",")):
            phrases |= {spelling: meaning for ending in ("", *endings) for spelling in _spellings(stem + ending)}
    return phrases


@cache
def listed_in_any_language(name: str, meaning: str | None = None) -> frozenset[str]:
    entries = (entry for code in _word_files()[name] for entry in listed(name, code).items())
    return frozenset(phrase for phrase, its_meaning in entries if meaning in (None, its_meaning))


def any_of(phrases: Iterable[str]) -> str:
    """Returns a regular expression for any of the folded phrases, the longest first, as whole words."""
    by_edge: dict[str, list[str]] = defaultdict(list)
    longest_first = sorted(phrases, key=lambda phrase: (-len(phrase), phrase))
    for phrase in longest_first:
        before = "(?<![a-z])" if "a" <= phrase[0] <= "z" else r"(?<!\d)" if phrase[0].isdigit() else ""
        by_edge[before].append(re.escape(phrase))
    groups = (f"{before}(?:{'|'.join(alike)})" for before, alike in by_edge.items())
    initials = "".join({re.escape(phrase[0]): None for phrase in longest_first})  # To fail at once on most characters.
    return f"(?:(?=[{initials}])(?:{'|'.join(groups)}){_NOT_WITHIN_A_WORD})" if initials else "(?:(?!))"


def language_scores(text: str) -> Counter[str]:
    """Returns how much of the text speaks for each language. Its commonest words count most."""
    scores = Counter({code: _COMMON_WORD_SCORE * len(script.findall(text)) for code, script in _SCRIPTS.items()})
    if scores["ja"]:
        scores["ja"] += scores.pop("zh")
    for word in _SCORED_WORD.findall(_ID_PREFIX.sub("", fold(text))):
        for code, score in _scores_by_word().get(word, {}).items():
            scores[code] += score
    return +scores


def _spellings(phrase: str) -> set[str]:
    return {fold(phrase), fold(phrase.translate(_UMLAUTS_SPELLED_OUT))}


@cache
def _scores_by_word() -> dict[str, dict[str, int]]:
    scores: dict[str, dict[str, int]] = defaultdict(dict)
    telling = ("month", "weekday", "relative_day", "duration_unit", "count_unit", "period", "part", "step", "clock")
    for code in SPACED_LANGUAGES:
        words = {word for name in (*telling, "percent") for word in language(code).words(name) if len(word) > 2}
        for word in words - listed("ordinary_month", "any").keys():
            if code == ENGLISH or ENGLISH not in scores[word]:
                scores[word][code] = 1
        for word in listed("common", code):
            scores[word][code] = _COMMON_WORD_SCORE
    return scores


@cache
def _word_files() -> dict[str, Any]:
    texts = ((files(__package__) / name).read_text("utf-8") for name in ("date_words.toml", "number_words.toml"))
    return {name: entries for text in texts for name, entries in tomllib.loads(text).items()}
