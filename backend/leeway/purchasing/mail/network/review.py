"""Sets the network's reading of a mail beside the rules', and decides which holds and what a person must read."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from leeway.domain.readings import Clause, Reading
from leeway.purchasing.mail.network.answers import MailAnswers, answers_of
from leeway.purchasing.mail.network.claims import with_answers
from leeway.purchasing.mail.network.opinion import Opinion
from leeway.purchasing.mail.network.options import OTHER, YES
from leeway.purchasing.mail.network.vetoes import (
    ClauseVetoes,
    has_a_date_in_context,
    has_other_units,
    has_trouble_with_no_end,
    may_overrule,
)
from leeway.purchasing.mail.news import MailNews
from leeway.purchasing.mail.order_book import MailedLine, OrderBook
from leeway.purchasing.mail.statements import makes

_BEARS_OUT_THE_RULES, _OVERRULES_A_QUESTION, _OVERRULES_THEM = 0.6, 0.7, 0.97
"""Chances that the whole mail is read right and needs no person. They were set on `eval/prose/tuning*`."""
_BEARS_OUT_A_MODEL, _DOUBTS_AN_ANSWER = 0.3, 0.05
_CONFIRMS, _DOUBTS_A_CONFIRMATION, _BEARS_OUT_A_CONFIRMATION = 0.8, 0.1, 0.3


@dataclass(frozen=True)
class Review:
    news: MailNews
    """As the rules read it, with any model or person."""
    opinion: Opinion
    book: OrderBook
    news_in: Callable[[Reading], MailNews]

    def settled(self) -> MailNews | None:
        """Returns the news with fewer marks if the network comes to the same, or else its own if it is sure."""
        news, opinion, own = self.news, self.opinion, self.opinion.likeliest()
        if not news.question and _are_plain(self._read) and opinion.chance(self._read) >= _BEARS_OUT_THE_RULES:
            return self._borne_out() if news.reading.unexplained else news
        least = (
            _OVERRULES_A_QUESTION
            if own == self._read and any(any(one.values()) for one in own.values())
            else _OVERRULES_THEM
        )
        is_sure = _are_plain(own) and opinion.chance(own) >= least and not has_trouble_with_no_end(own)
        return self._rewritten(own) if is_sure and may_overrule(news, opinion, own) else None

    def with_doubts(self) -> MailNews:
        """Marks what the network reads otherwise, where the rules passed over words that they don't know."""
        news, opinion = self.news, self.opinion
        if has_other_units(news.reading):
            return news
        passed_over = [clause for clause in news.reading.clauses if clause.unknown_words and clause.chances]
        doubted = [clause if clause in passed_over else passed_over[-1] for clause in self._doubted() if passed_over]
        if opinion.chance(self._read) < _BEARS_OUT_A_MODEL:
            doubted += (clause for clause in news.reading.clauses if clause.explained_by == "model")
        return news.with_marks(doubted) if doubted else news

    @cached_property
    def _read(self) -> MailAnswers:
        return answers_of(self.news, self.opinion.lines, self.book)

    @cached_property
    def _confirmed_by_rules(self) -> set[MailedLine]:
        kept = {(one.po, one.line) for one in self.news.changes if one.changes_nothing and one.kind != "price"}
        return {line for line in self.opinion.lines if (line.po, line.line) in kept}

    def _borne_out(self) -> MailNews | None:
        if has_trouble_with_no_end(self._read):
            return None
        answers = self._with_confirmations(self._read)
        confirmed = {line for line, own in answers.items() if own.get("confirmed")}
        cleared = self._checked(self.news.reading, answers) if confirmed == self._confirmed_by_rules else None
        return cleared or self._rewritten(self._read)

    def _rewritten(self, answers: MailAnswers) -> MailNews | None:
        answers = self._with_confirmations(answers)
        of_fact = {name: answer for name, answer in answers[None].items() if name.startswith("fact")}
        reading = with_answers(
            self.news.reading, self.opinion, answers, keeps_facts=of_fact.items() <= self._read[None].items()
        )
        return self._checked(reading, answers)

    def _checked(self, reading: Reading, answers: MailAnswers) -> MailNews | None:
        """The claims still go through the usual checks of units, currencies and dates, and must come to the same."""
        at_odds = self.news.at_odds if answers == self._with_confirmations(self._read) else frozenset()
        vetoes = map(
            ClauseVetoes(self.news.reading, self.opinion, answers, at_odds).keeps_marked, self.news.reading.clauses
        )
        clauses = (
            clause.model_copy(update={"explained_by": None if is_vetoed else clause.explained_by or "network"})
            for clause, is_vetoed in zip(reading.clauses, vetoes, strict=True)
        )
        news = self.news_in(reading.model_copy(update={"clauses": tuple(clauses)}))
        is_same = self._with_confirmations(answers_of(news, self.opinion.lines, self.book)) == answers
        says_something = news.says_something or not has_a_date_in_context(reading)
        return replace(news, says_something=says_something) if is_same and not news.question else None

    def _with_confirmations(self, answers: MailAnswers) -> MailAnswers:
        """Adds the lines that are said to be on time. That takes back an older mail's slip."""
        unchanged = (line for line in self.opinion.lines if not answers[line]["delivery"])
        return answers | {line: answers[line] | {"confirmed": YES} for line in unchanged if self._is_confirmed(line)}

    def _is_confirmed(self, line: MailedLine) -> bool:
        """The rules or the classifier must see it too."""
        chance = self.opinion.chances[line, "confirmed"][YES]
        if line in self._confirmed_by_rules:
            return chance >= _DOUBTS_A_CONFIRMATION
        clause = self.opinion.clause_for((line, "confirmed", YES), self.news.reading)
        is_seen = clause.chances.get("ok", 0) >= _BEARS_OUT_A_CONFIRMATION or makes(clause, "on_time", "new_date")
        return chance >= _CONFIRMS and is_seen

    def _doubted(self) -> Iterator[Clause]:
        """Yields the clause behind the network's answer, or else behind the rules', wherever they are far apart."""
        opinion, own = self.opinion, self.opinion.likeliest()
        for subject, answers in self._read.items():
            for name, answer in answers.items():
                is_open = answer == OTHER or (self.news.question and not name.startswith("fact"))
                if not is_open and opinion.chances[subject, name].get(answer, 0) < _DOUBTS_AN_ANSWER:
                    given = ((subject, name, either) for either in (own[subject].get(name), answer))
                    yield from [opinion.clause_for(key, self.news.reading) for key in given if key in opinion.grounds][
                        :1
                    ]


def _are_plain(answers: MailAnswers) -> bool:
    return not answers[None]["person"] and all(OTHER not in own.values() for own in answers.values())
