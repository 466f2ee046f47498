"""Turns labelled text into what the network is shown, and the options that are right."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date

from leeway.domain.readings import Passage
from leeway.extraction.documents.subjects import is_reply
from leeway.purchasing.mail.finders import MailFinder
from leeway.purchasing.mail.network.answers import Answers
from leeway.purchasing.mail.network.line_flags import LineFlags
from leeway.purchasing.mail.network.options import OTHER, YES, AnswerOption, Questions, line_questions, mail_questions
from leeway.purchasing.mail.network.tokens import MailToken, tokens_of
from training.labelled_text import LabelledMessage, Topics
from training.network.labelled_mails import LabelledMail, order_book

_NO_ORDERS, _ANY_DAY = order_book("", []), date(2026, 1, 1)


@dataclass(frozen=True)
class Choice:
    options: Sequence[AnswerOption]
    right: Sequence[AnswerOption]


@dataclass(frozen=True)
class Pass:
    """One reading of a mail: against a line, or as a whole."""

    flags: Sequence[set[str]]
    choices: dict[str, Choice]

    @property
    def is_idle(self) -> bool:
        """Whether it is against a line that has no news, in a mail that names only other orders or items."""
        flags, has_news = self.flags[0], any(choice.right[0].answer for choice in self.choices.values())
        is_named = not flags.isdisjoint(("has own order", "has own item", "has own word"))
        return not (has_news or is_named or flags.isdisjoint(("has another's order", "has another's item")))


@dataclass(frozen=True)
class Example:
    tokens: Sequence[MailToken]
    passes: Sequence[Pass] = ()
    topics: Sequence[Topics] = field(default=())
    """Each token's, in text that was labelled by topic."""


def mail_example(mail: LabelledMail) -> Example:
    finder = MailFinder(mail.book, mail.supplier, mail.written_on, f"{mail.subject}\n\n{mail.body}")
    passages = [Passage(text=mail.subject, is_context=is_reply(mail.subject)), Passage(text=mail.body)]
    return example_of(mail, tokens_of(passages, [finder(passage.text) for passage in passages], mail.written_on))


def example_of(mail: LabelledMail, tokens: Sequence[MailToken]) -> Example:
    lines = [line for line in mail.answers if line]
    flags = LineFlags(tokens, lines, mail.book.names(line.sku for line in lines))
    of_mail = dict(_choices(mail_questions(tokens, mail.written_on), mail.answers[None]))
    bracketed = [
        AnswerOption(YES, "person", at)
        for at, token in enumerate(tokens)
        if token.passage and any(token.word.start in span for span in mail.for_a_person)
    ]
    of_mail["person"] = Choice(of_mail["person"].options, bracketed or of_mail["person"].right)
    of_lines = (
        Pass(flags.of(line), dict(_choices(line_questions(tokens, line, mail.written_on), mail.answers[line])))
        for line in lines
    )
    return Example(tokens, [Pass(flags.of_mail(), of_mail), *of_lines])


def topic_example(message: LabelledMessage) -> Example:
    finder = MailFinder(_NO_ORDERS, None, _ANY_DAY, message.text)
    tokens = tokens_of([Passage(text=message.text)], [finder(message.text)], _ANY_DAY)
    topics = [
        frozenset().union(*(names for span, names in message.statements.items() if span.start <= start < span.end))
        for start in (token.word.start for token in tokens)
    ]
    return Example(tokens, topics=topics)


def _choices(questions: Questions, answers: Answers) -> Iterator[tuple[str, Choice]]:
    for name, answer in answers.items():
        options = questions[name]
        right = [option for option in options if option.answer == answer]
        yield name, Choice(options, right or [option for option in options if option.answer == OTHER])
