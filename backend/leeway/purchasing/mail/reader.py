"""The inbox reader for suppliers' mail."""

import asyncio
import re
from collections.abc import Iterator
from datetime import date, datetime
from functools import partial
from typing import ClassVar, NamedTuple

from leeway.cases.inbox_reader import ReaderContext
from leeway.domain.artifacts import Artifact, Interpretation, MatchStrength, Question, QuotedFact
from leeway.domain.base import Record
from leeway.domain.readings import Passage, Reading
from leeway.domain.supplier_facts import SupplierFact
from leeway.extraction.documents.message import WrittenMessage, message_in
from leeway.extraction.documents.subjects import without_forward_prefixes
from leeway.extraction.documents.tables import with_rows_read
from leeway.extraction.reading import ProseReader
from leeway.purchasing.mail.changes import ChangeBuilder
from leeway.purchasing.mail.claims import CLAIM_SET, NEWS
from leeway.purchasing.mail.finders import MailFinder
from leeway.purchasing.mail.line_resolver import LineResolver
from leeway.purchasing.mail.mailed_units import MailedUnits
from leeway.purchasing.mail.network.opinion import Opinion, opinion_on
from leeway.purchasing.mail.network.review import NetworkReview, is_far_likelier
from leeway.purchasing.mail.news import MailNews, news_in
from leeway.purchasing.mail.order_book import OrderBook
from leeway.purchasing.mail.questions import Asker
from leeway.purchasing.mail.quotes import MailedQuote
from leeway.purchasing.mail.senders import Senders, sent_to_suppliers
from leeway.purchasing.mail.tables import RowReader, is_header
from leeway.purchasing.settings import PurchasingPolicy
from leeway.supply.updates import Change

CASE_ID = re.compile(r"\bC-[2-9A-Z]{8}\b")
_SAYS_PURCHASE_ORDER = re.compile(r"\b(?:P\.?O\.?|[Pp]urchase\s+[Oo]rder)[\s#:-]*(?:[Nn]o\.?\s*)?\d")


class SupplierMailDetail(Record):
    """The `detail` of the `Interpretation` of a supplier's mail."""

    written_at: datetime
    address: str | None
    forwarded_by: str | None
    supplier: str | None
    changes: tuple[Change, ...] = ()
    bids: tuple[MailedQuote, ...] = ()
    supplier_facts: tuple[SupplierFact, ...] = ()


class _Mail(NamedTuple):
    artifact: Artifact
    message: WrittenMessage
    finder: MailFinder
    prose: ProseReader


class SupplierMailReader:
    """An `InboxReader` of suppliers' mail. A kind that buys subclasses it, and sets `kind_name`."""

    kind_name: ClassVar[str]

    def __init__(self, context: ReaderContext) -> None:
        self._runtime, self._policy = context.runtime, PurchasingPolicy.of(context.config)
        self._answered = sent_to_suppliers(context.answered, self.kind_name)
        self._book, self._senders = OrderBook(context.company), Senders(context.company, self._answered)

    def claim(self, artifact: Artifact) -> MatchStrength:
        if artifact.form not in ("mail", "text"):
            return MatchStrength.NONE
        if self._answered:
            return MatchStrength.SURE
        message = message_in(artifact, self._is_supplier)
        supplier = self._senders.supplier_at(message.address)
        names_an_order = bool(MailFinder(self._book, supplier, message.day, artifact.text).orders)
        names_an_item, names_a_case = self._book.items.find(artifact.text), CASE_ID.search(artifact.subject or "")
        if supplier and (names_an_order or names_an_item):
            return MatchStrength.SURE
        mail = self._mail(artifact) if names_an_item or names_a_case else None
        is_quote = mail and self._is_quote(mail, mail.prose.by_rules(), is_a_reply=bool(names_a_case))
        if is_quote and names_a_case:
            return MatchStrength.SURE
        if supplier or names_an_order:
            return MatchStrength.LIKELY
        return MatchStrength.POSSIBLE if is_quote or _SAYS_PURCHASE_ORDER.search(artifact.text) else MatchStrength.NONE

    async def understand(self, artifact: Artifact) -> Interpretation:
        mail = await asyncio.to_thread(self._mail, artifact)
        by_rules = await asyncio.to_thread(mail.prose.by_rules)
        opinion = await asyncio.to_thread(self._opinion, mail, by_rules)
        news = await asyncio.to_thread(self._reviewed, mail, by_rules, opinion)
        if news.reading.unexplained and (reading := await mail.prose.read(self._runtime, artifact.id)) != by_rules:
            with_model = await asyncio.to_thread(self._reviewed, mail, reading, opinion)
            news = news if opinion and is_far_likelier(news, with_model, opinion, self._book) else with_model
        return await asyncio.to_thread(self._interpret, mail, news)

    def _is_supplier(self, address: str | None) -> bool:
        return self._senders.supplier_at(address) is not None

    def _mail(self, artifact: Artifact) -> _Mail:
        """A subject only sums up, so it is read for claims only if it has a figure or news that the body lacks."""
        message = message_in(artifact, self._is_supplier)
        supplier = self._senders.supplier_at(message.address) or self._supplier_named(artifact, message)
        finder = MailFinder(self._book, supplier, message.day, artifact.text)
        passages = list(with_rows_read(message.passages, is_header, RowReader(finder).claims))
        prose = ProseReader(CLAIM_SET, passages, finder, artifact.corrections, message.address)
        subject = without_forward_prefixes(artifact.subject or "").strip()
        if len(passages) > 1 and passages[0] == Passage(text=subject):
            rest = [Passage(text=subject, is_context=True), *passages[1:]]
            body = ProseReader(CLAIM_SET, rest, finder, artifact.corrections, message.address)
            prose = prose if _lacks_subject(body.by_rules(), message.day) else body
        return _Mail(artifact, message, finder, prose)

    def _opinion(self, mail: _Mail, reading: Reading) -> Opinion | None:
        """The network knows nothing of quotes, nor of what a person has answered."""
        is_quote = self._is_quote(mail, reading, is_a_reply=bool(mail.artifact.replies_to))
        return None if is_quote or mail.artifact.answers else opinion_on(reading, mail.finder)

    def _reviewed(self, mail: _Mail, reading: Reading, opinion: Opinion | None) -> MailNews:
        """Once a person has corrected the mail, the network changes no claim."""
        news = self._news_in(mail, reading)
        if opinion is None:
            return news
        review = NetworkReview(news, opinion, self._book, partial(self._news_in, mail))
        return (None if mail.artifact.corrections else review.settled()) or review.with_doubts()

    def _news_in(self, mail: _Mail, reading: Reading) -> MailNews:
        asker = Asker(mail.artifact.answers, mail.message.day)
        resolver = LineResolver(self._book, mail.finder.supplier, asker, reading)
        builder = ChangeBuilder(resolver, MailedUnits(self._book.company, asker), self._policy.undated_balance_days)
        asked = [line for sent in self._answered for line in sent.lines if line.po is None]
        is_quote = self._is_quote(mail, reading, is_a_reply=bool(mail.artifact.replies_to))
        return news_in(reading, builder, asked if is_quote else None)

    def _interpret(self, mail: _Mail, news: MailNews) -> Interpretation:
        artifact, message, supplier = mail.artifact, mail.message, mail.finder.supplier
        detail = SupplierMailDetail(
            written_at=min(message.sent_at or artifact.received_at, artifact.received_at),
            address=message.address,
            forwarded_by=message.forwarded_by,
            supplier=supplier,
            changes=news.changes,
            bids=news.quotes,
            supplier_facts=news.supplier_facts,
        )
        return Interpretation(
            kind=self.kind_name,
            facts=(*news.facts, *self._other_facts(mail, news)),
            conflicts=news.conflicts,
            question=_question(artifact, news),
            read_by="model" if news.reading.used_model else "rules",
            readings=(news.reading,),
            detail=detail.model_dump(mode="json"),
        )

    def _is_quote(self, mail: _Mail, reading: Reading, *, is_a_reply: bool) -> bool:
        """An amount in a mail about an open order, or in the reply to a chaser, is no quote."""
        has_terms = any(reading.claims("price", "total", "declined", "as_listed"))
        answers_an_rfq = any("rfq" in sent.purpose for sent in self._answered)
        if mail.finder.orders:
            return has_terms and answers_an_rfq
        subject = ProseReader(CLAIM_SET, [Passage(text=mail.artifact.subject or "")], mail.finder)
        is_titled = any(subject.by_rules().claims("quote"))
        if answers_an_rfq or (is_a_reply and not self._answered):
            return has_terms or is_titled
        is_other_news = any(reading.claims("takes_effect", "price_rise", "price_notice", "sooner"))
        return not is_other_news and (is_titled or (has_terms and any(reading.claims("quote"))))

    def _supplier_named(self, artifact: Artifact, message: WrittenMessage) -> str | None:
        """Returns whom a writer that is not on record speaks for, by the orders or the name that they give."""
        names = set(map(self._book.supplier_of, MailFinder(self._book, None, message.day, artifact.text).orders))
        if not names:
            text = " ".join((artifact.text, *(part.name or "" for part in artifact.letters))).casefold()
            patterns = {name: re.escape(name.casefold().rstrip(".")) for name in self._book.sellers()}
            names = {name for name, pattern in patterns.items() if re.search(rf"(?<!\w){pattern}(?!\w)", text)}
        return names.pop() if len(names) == 1 else None

    def _other_facts(self, mail: _Mail, news: MailNews) -> Iterator[QuotedFact]:
        known_orders, address = {fact.value for fact in news.facts if fact.field == "po"}, mail.message.address
        clauses = news.reading.clauses
        named = {order.value: order.text for clause in clauses for order in clause.about.get("order", ())}
        for po, words in named.items():
            if po and po not in known_orders:
                yield QuotedFact(field="po", value=po, quote=words, party=self._book.supplier_of(po))
        suppliers = [change.supplier for change in news.changes] or [mail.finder.supplier or ""]
        for supplier in dict.fromkeys(filter(None, suppliers)):
            if address and self._senders.judge(supplier, address).flag:
                yield QuotedFact(field="unknown_sender", value=address, quote=address, party=supplier)


def _lacks_subject(body: Reading, day: date) -> bool:
    in_subject, *in_body = body.candidates
    in_rows = (values for _, claim in body.claims() for values in claim.values.values())
    stated = {(value.type, value.values) for values in (*in_body, *in_rows) for value in values}
    stated.add(("date", (day.isoformat(),)))
    lacking = {value.type for value in in_subject if (value.type, value.values) not in stated}
    has_news = any(body.claims(*NEWS)) or body.unexplained
    return not (has_news and lacking.isdisjoint(("date", "duration", "money", "percent", "order")))


def _question(artifact: Artifact, news: MailNews) -> Question | None:
    """What is plain is taken at once, while the rest waits for its answer."""
    if news.question:
        is_taken = news.changes or news.quotes or news.supplier_facts or artifact.corrections
        return news.question.model_copy(update={"in_tray": not is_taken})
    if news.says_something or artifact.answers or artifact.corrections:
        return None
    return Question(text="No new date, quantity, price or cancellation was found in it.")
