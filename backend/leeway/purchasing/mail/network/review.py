"""Sets the network's reading of a mail beside the rules', and decides which holds and what a person must read."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from leeway.domain.readings import Clause, Reading
from leeway.domain.words import one_line
from leeway.purchasing.mail.claims import NEWS
from leeway.purchasing.mail.network.answers import MailAnswers, answers_of, has_news
from leeway.purchasing.mail.network.claims import with_answers
from leeway.purchasing.mail.network.opinion import Opinion
from leeway.purchasing.mail.network.options import FACTS, OTHER, YES
from leeway.purchasing.mail.network.overruling import has_other_units, may_overrule
from leeway.purchasing.mail.network.vetoes import Vetoes
from leeway.purchasing.mail.news import MailNews
from leeway.purchasing.mail.order_book import MailedLine, OrderBook
from leeway.purchasing.mail.statements import makes

_BEARS_OUT_THE_RULES, _OVERRULES_A_QUESTION, _IMPROVES_A_GUESS, _OVERRULES_THEM = 0.6, 0.7, 0.8, 0.97
"""Chances that the whole mail is read right and needs no person. They were set on `eval/prose/tuning*`."""
_BEARS_OUT_A_MODEL, _DOUBTS_AN_ANSWER = 0.3, 0.1
_SHORT_MAIL_TOKENS, _FAR_LIKELIER = 24, 10
_CONFIRMS, _DOUBTS_A_CONFIRMATION, _BEARS_OUT_A_CONFIRMATION = 0.8, 0.1, 0.3


@dataclass(frozen=True)
class NetworkReview:
    news: MailNews
    """As the rules read it, with any model or person."""
    opinion: Opinion
    book: OrderBook
    news_in: Callable[[Reading], MailNews]

    def settled(self) -> MailNews | None:
        """Returns the news with fewer marks if the network comes to the same, or else its own if that is likely."""
        news, opinion, own = self.news, self.opinion, self.opinion.likeliest()
        if not news.question and _are_plain(self._read) and opinion.chance(self._read) >= _BEARS_OUT_THE_RULES:
            if news.reading.unexplained:
                return self._borne_out()
            vetoes = Vetoes(news, opinion, self._read, overrules=False)
            return news.with_marks(filter(vetoes.is_a_loose_postscript, news.reading.clauses))
        if not (_are_plain(own) and may_overrule(news, opinion, own)):
            return None
        if opinion.chance(own) >= (_OVERRULES_A_QUESTION if own == self._read and has_news(own) else _OVERRULES_THEM):
            return self._rewritten(own)
        is_a_better_guess = has_news(self._read) and has_news(own) and opinion.chance(own) >= _IMPROVES_A_GUESS
        if is_a_better_guess and not news.question and (guess := self._rewritten(own)):
            guessed = (clause for clause, claim in guess.reading.claims() if claim.read_by == "network")
            return guess.with_marks((*news.reading.unexplained, *guessed))
        return None

    def with_doubts(self) -> MailNews:
        """Marks what the network reads otherwise. The rules do better on a short mail whose every word they know."""
        news, clauses = self.news, self.news.reading.clauses
        if has_other_units(news.reading):
            return news
        explained = (clause for clause in clauses if clause.explained_by not in (None, "person"))
        has_passed_over = any(clause.unknown_words and clause.chances for clause in explained)
        doubted = list(self._doubted()) if has_passed_over or len(self.opinion.tokens) > _SHORT_MAIL_TOKENS else []
        if self.opinion.chance(self._read) < _BEARS_OUT_A_MODEL:
            doubted += (clause for clause in clauses if clause.explained_by == "model")
        return news.with_marks(doubted) if doubted else news

    @cached_property
    def _read(self) -> MailAnswers:
        return answers_of(self.news, self.opinion.lines, self.book)

    @cached_property
    def _confirmed_by_rules(self) -> set[MailedLine]:
        kept = {(one.po, one.line) for one in self.news.changes if one.changes_nothing and one.kind != "price"}
        return {line for line in self.opinion.lines if (line.po, line.line) in kept}

    def _borne_out(self) -> MailNews | None:
        answers = self._with_confirmations(self._read)
        confirmed = {line for line, own in answers.items() if own.get("confirmed")}
        cleared = self._checked(self.news.reading, answers) if confirmed == self._confirmed_by_rules else None
        return cleared or self._rewritten(self._read)

    def _rewritten(self, answers: MailAnswers) -> MailNews | None:
        answers = self._with_confirmations(answers)
        of_fact = {name: answer for name, answer in answers[None].items() if name.startswith("fact")}
        keeps_facts = of_fact.items() <= self._read[None].items()
        return self._checked(with_answers(self.news.reading, self.opinion, answers, keeps_facts=keeps_facts), answers)

    def _checked(self, reading: Reading, answers: MailAnswers) -> MailNews | None:
        """The claims still go through the usual checks of units, currencies and dates, and must come to the same."""
        vetoes = Vetoes(self.news, self.opinion, answers, overrules=answers != self._with_confirmations(self._read))
        clauses = (
            clause.model_copy(update={"explained_by": None if is_vetoed else clause.explained_by or "network"})
            for clause, is_vetoed in zip(
                reading.clauses, map(vetoes.keep_marked, self.news.reading.clauses), strict=True
            )
        )
        news = self.news_in(reading.model_copy(update={"clauses": tuple(clauses)}))
        is_same = self._with_confirmations(answers_of(news, self.opinion.lines, self.book)) == answers
        says_something = news.says_something or not _has_a_date_in_subject(reading)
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
        """Yields the clauses behind each unlikely answer of the rules, and that behind the network's own."""
        opinion, own = self.opinion, self.opinion.likeliest()
        for subject, answers in self._read.items():
            for name, answer in answers.items():
                is_asked = self.news.question and answer is None and not name.startswith("fact")
                if not is_asked and opinion.chances[subject, name].get(answer, 0) < _DOUBTS_AN_ANSWER:
                    if (key := (subject, name, own[subject].get(name))) in opinion.grounds:
                        yield opinion.clause_for(key, self.news.reading)
                    yield from self._sources(subject, name)

    def _sources(self, line: MailedLine | None, question: str) -> Iterator[Clause]:
        """Yields the clauses that the rules quote for their answer."""
        if line:
            quotes = [change.quote for change in self.news.changes if (change.po, change.line) == (line.po, line.line)]
        else:
            quotes = [fact.quote for fact in self.news.supplier_facts if question.startswith("fact")]
        with_news = (clause for clause, _ in self.news.reading.claims(*NEWS))
        return (clause for clause in with_news if any(one_line(clause.text) in one_line(quote) for quote in quotes))


def is_far_likelier(news: MailNews, other: MailNews, opinion: Opinion, book: OrderBook) -> bool:
    """A small model often adds a trouble that the mail doesn't tell of. The news is then better without it."""
    first, second = (opinion.chance(answers_of(one, opinion.lines, book)) for one in (news, other))
    return first > _FAR_LIKELIER * second


def _are_plain(answers: MailAnswers) -> bool:
    """Returns whether they hold all that the mail says. A trouble with no end needs a person."""
    of_mail = answers[None]
    has_no_end = of_mail["fact"] in FACTS and not (of_mail["fact_until"] or of_mail.get("fact_units"))
    return not (of_mail["person"] or has_no_end or any(OTHER in own.values() for own in answers.values()))


def _has_a_date_in_subject(reading: Reading) -> bool:
    """A reply's subject claims nothing, and yet its writer may have put the news there."""
    in_subject = reading.candidates[0] if reading.passages[0].is_context else ()
    return any(value.type == "date" and not value.is_no_news for value in in_subject)
