"""Asks the networks every question about a mail, and gives the chance of each answer."""

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from datetime import date
from math import prod
from operator import itemgetter

import numpy as np

from leeway.domain.readings import Clause, Reading
from leeway.purchasing.mail.finders import MailFinder
from leeway.purchasing.mail.network.answers import Answers, MailAnswers
from leeway.purchasing.mail.network.line_flags import LineFlags
from leeway.purchasing.mail.network.lstm import Floats, load_networks
from leeway.purchasing.mail.network.options import (
    Answer,
    AnswerOption,
    Questions,
    follow_ups,
    line_questions,
    mail_questions,
)
from leeway.purchasing.mail.network.tokens import MailToken, clause_of, tokens_of
from leeway.purchasing.mail.order_book import MailedLine

Subject = MailedLine | None
"""What a question is about: a line, or the mail as a whole."""
GivenAnswer = tuple[Subject, str, Answer]

_MOST_CHARACTERS, _MOST_TOKENS, _MOST_LINES = 2500, 400, 30
_LEAST_KNOWN_SHARE = 0.65
_OF_A_LINE, _OF_THE_MAIL = ("delivery", "price"), ("person", "prices", "fact")


@dataclass(frozen=True)
class Opinion:
    tokens: Sequence[MailToken]
    lines: Sequence[MailedLine]
    named_skus: Set[str]
    chances: Mapping[tuple[Subject, str], Mapping[Answer, float]]
    grounds: Mapping[GivenAnswer, MailToken]
    """The token that speaks most for each answer."""

    @classmethod
    def on(cls, flags: LineFlags, written_on: date) -> "Opinion":
        tokens, networks = flags.tokens, load_networks()
        passes = [flags.of_mail(), *map(flags.of, flags.lines)]
        all_scores = np.stack([network.scores(tokens, passes) for network in networks], axis=1)
        columns = {name: column for column, name in enumerate(networks[0].encoding.outputs)}
        questions: dict[Subject, Questions] = {None: mail_questions(tokens, written_on)}
        questions |= {line: line_questions(tokens, line, written_on) for line in flags.lines}
        own = [at for at, token in enumerate(tokens) if not token.is_context]
        chances, grounds = defaultdict[tuple[Subject, str], dict[Answer, float]](lambda: defaultdict(float)), {}
        for (subject, asked), scores in zip(questions.items(), all_scores, strict=True):
            likeliest = scores[:, own].mean(axis=0).argmax(axis=0)
            for name, options in asked.items():
                scored = zip(_chances(options, scores, columns), options, strict=True)
                for chance, option in sorted(scored, key=itemgetter(0)):  # The likeliest gives the ground.
                    chances[subject, name][option.answer] += chance
                    if option.output:
                        at = own[likeliest[columns[option.output]]] if option.token is None else option.token
                        grounds[subject, name, option.answer] = tokens[at]
        return cls(tokens, flags.lines, flags.named_skus, chances, grounds)

    def likeliest(self) -> MailAnswers:
        answers: MailAnswers = {}
        for subject in dict.fromkeys(subject for subject, _ in self.chances):
            own = self._likeliest(subject, _OF_A_LINE if subject else _OF_THE_MAIL)
            more = [name for question, answer in own.items() for name in follow_ups(question, answer)]
            answers[subject] = own | self._likeliest(subject, more)
        return answers

    def clause_for(self, answer: GivenAnswer, reading: Reading) -> Clause:
        return clause_of(reading, self.grounds[answer])

    def tokens_in(self, clause: Clause) -> list[MailToken]:
        in_passage = (token for token in self.tokens if token.passage == clause.passage)
        return [token for token in in_passage if clause.start <= token.word.start < clause.end]

    def chance(self, answers: MailAnswers) -> float:
        """Returns the chance that all the answers are right."""
        return prod(
            self.chances[subject, name].get(answer, 0)
            for subject, own in answers.items()
            for name, answer in own.items()
        )

    def _likeliest(self, subject: Subject, names: Sequence[str]) -> Answers:
        return {name: max(chances := self.chances[subject, name], key=chances.__getitem__) for name in names}


def opinion_on(reading: Reading, finder: MailFinder) -> Opinion | None:
    """Returns None for mail that is unlike any in training: long, with a table or a scan, in another language, or
    about an order that is not open.
    """
    if not finder.supplier or any(passage.claims is not None or passage.needs_person for passage in reading.passages):
        return None
    if (
        not reading.clauses
        or sum(len(passage.text) for passage in reading.passages if not passage.is_context) > _MOST_CHARACTERS
    ):
        return None
    tokens, lines = tokens_of(reading.passages, reading.candidates, finder.written_on), _lines(finder)
    if len(tokens) > _MOST_TOKENS or len(lines) > _MOST_LINES or known_share(tokens) < _LEAST_KNOWN_SHARE:
        return None
    named = (value for token in tokens if (value := token.word.candidate) and value.type == "order")
    if any(not order.value or not finder.book.is_open(order.value, finder.supplier) for order in named):
        return None
    return Opinion.on(LineFlags(tokens, lines, finder.book.names(line.sku for line in lines)), finder.written_on)


def known_share(tokens: Sequence[MailToken], *, by_meaning: bool = False) -> float:
    """Returns the share of the words that training often met or, `by_meaning`, that have a vector.

    Names and values don't count.
    """
    words = [token for token in tokens if not token.word.candidate and "capital" not in token.flags]
    encoding = load_networks()[0].encoding
    known = [token for token in words if encoding.knows(token) or (by_meaning and len(encoding.word_rows(token)))]
    return len(known) / len(words) if words else 1


def _lines(finder: MailFinder) -> list[MailedLine]:
    """Returns the supplier's open lines or, if those are too many, those of the orders that the mail names."""
    book, named = finder.book, finder.orders
    lines = [
        line
        for po in dict.fromkeys((*named, *book.open_orders(finder.supplier)[: _MOST_LINES + 1]))
        for line in book.lines(po)
    ]
    return [line for line in lines if line.po in named] if len(lines) > _MOST_LINES and named else lines


def _chances(options: Sequence[AnswerOption], scores: Floats, columns: Mapping[str, int]) -> list[float]:
    """Takes the scores by network, token and output. Returns the networks' mean chance of each option."""

    def score(option: AnswerOption) -> Floats:
        if option.output is None:
            return np.zeros(len(scores), np.float32)
        by_token = scores[:, :, columns[option.output]]
        return np.asarray(np.logaddexp.reduce(by_token, axis=1) if option.token is None else by_token[:, option.token])

    by_option = np.stack(list(map(score, options)))
    return [float(chance) for chance in np.exp(by_option - np.logaddexp.reduce(by_option)).mean(axis=1)]
