"""Reads a claim set's labelled text, and cuts it as the reader would."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from leeway.domain.readings import Passage
from leeway.extraction.claim_sets import ClaimSet
from leeway.extraction.classifier import Unit
from leeway.extraction.clauses import parse_clauses
from leeway.extraction.spans import Span, span_of

_BRACKET = re.compile(r"\[([a-z,]+)\|([^\[\]]+)\]")

Topics = frozenset[str]


@dataclass(frozen=True)
class LabelledMessage:
    text: str
    statements: Mapping[Span, Topics]

    def examples(self, claim_set: ClaimSet, unit: Unit) -> dict[str, Topics]:
        """Returns the whole, or its statements, clauses and sentences, each with the topics that it overlaps."""
        if unit == "text":
            return {self.text: frozenset().union(*self.statements.values())}
        clauses = parse_clauses([Passage(text=self.text)], [()], claim_set)
        spans = (*self.statements, *(span for clause in clauses for span in (clause.span, clause.sentence)))
        return {span.text: self._topics_in(span) for span in spans}

    def _topics_in(self, span: Span) -> Topics:
        overlapping = (other for other in self.statements if other.overlaps(span))
        return frozenset(topic for other in overlapping for topic in self.statements[other])


def labelled_messages(claim_set: ClaimSet) -> Iterator[LabelledMessage]:
    for file in _files(claim_set):
        for number, line in enumerate(file.read_text("utf-8").splitlines(), 1):
            message = _message(line.replace("¶", "\n"))
            if {"[", "]"} & set(message.text):
                raise ValueError(f"Line {number} of {file} has a bracket that is not of the form [topic|words].")
            yield message


def digest(claim_set: ClaimSet) -> str:
    """Returns a checksum of the text and the groups of topics, by which stale weights are found."""
    groups = dict(claim_set.classifier.groups) if claim_set.classifier else {}
    texts = (file.read_text("utf-8") for file in _files(claim_set))
    return hashlib.sha256("".join((repr(groups), *texts)).encode()).hexdigest()


def _files(claim_set: ClaimSet) -> list[Path]:
    return sorted((Path(__file__).parent / claim_set.name).glob("*.txt"))


def _message(line: str) -> LabelledMessage:
    text, statements = _BRACKET.sub(r"\2", line), {}
    for match in _BRACKET.finditer(line):
        start = len(_BRACKET.sub(r"\2", line[: match.start()]))
        statements[span_of(text, start, start + len(match[2]))] = frozenset(match[1].split(","))
    return LabelledMessage(text, statements)
