"""Works out all that one mail would change from its reading: order lines, prices, quotes and facts on the supplier."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from leeway.domain.artifacts import Disagreement, Question, QuotedFact
from leeway.domain.readings import Clause, Reading
from leeway.domain.supplier_facts import STOPPAGES, SupplierFact
from leeway.domain.words import one_line
from leeway.outbox.supplier_requests import RequestLine
from leeway.purchasing.mail import doubts
from leeway.purchasing.mail.changes import ChangeBuilder
from leeway.purchasing.mail.claims import MAIL_FACTS
from leeway.purchasing.mail.prices import add_price_changes
from leeway.purchasing.mail.quotes import MailedQuote, QuoteBuilder
from leeway.purchasing.mail.statements import StatementBuilder, makes
from leeway.supply.supplier_facts.drafts import gives_a_cause
from leeway.supply.supplier_facts.from_reading import facts_in
from leeway.supply.updates import Change


@dataclass(frozen=True)
class MailNews:
    reading: Reading
    """With the clauses marked that don't fit the rest of the mail or the records."""
    changes: tuple[Change, ...]
    quotes: tuple[MailedQuote, ...]
    supplier_facts: tuple[SupplierFact, ...]
    says_something: bool
    question: Question | None
    facts: tuple[QuotedFact, ...]
    conflicts: tuple[Disagreement, ...]
    at_odds: frozenset[tuple[int, int]]
    """The place of each clause that doesn't fit the changes or the records. The network cannot clear it."""

    def with_marks(self, doubted: Iterable[Clause]) -> "MailNews":
        reading = doubts.with_marks(self.reading, doubted)
        changes = tuple(doubts.marked(change, reading.unexplained) for change in self.changes)
        return replace(
            self, reading=reading, changes=changes, says_something=self.says_something or bool(reading.unexplained)
        )


def news_in(reading: Reading, builder: ChangeBuilder, asked: Sequence[RequestLine] | None) -> MailNews:
    """`asked` is None unless the mail is a quote. Of a quote, only the sentences that name an order are about one."""
    resolver, is_quote = builder.resolver, asked is not None
    named = {clause.sentence for clause in reading.clauses for value in clause.candidates if value.type == "order"}
    of_orders = _only(reading, [clause for clause in reading.clauses if clause.sentence in named or not is_quote])
    of_quote = _only(reading, [clause for clause in reading.clauses if clause.sentence not in named])
    gathered = StatementBuilder(resolver.asker.written_on)
    gathered.add_reading(of_orders)
    is_asking = any(clause.sentence.endswith("?") for clause in reading.unexplained)
    is_offer = is_quote or is_asking or any(reading.claims("offer", "asks_consent", "fee"))
    builder.add_statements(gathered.statements, is_offer=is_offer)
    add_price_changes(builder, of_orders)
    quotes = () if asked is None else tuple(QuoteBuilder(builder, asked).quotes(of_quote))
    supplier_facts = _supplier_facts(reading, builder)
    has_news = bool(gathered.statements or builder.changes or supplier_facts or is_quote or resolver.asker.open)
    of_wording = (
        *gathered.doubted,
        *builder.doubted,
        *doubts.of_other_dates(reading, gathered.statements),
        *doubts.with_loose_values(reading),
        *doubts.without_their_news(reading, has_news=has_news, is_quote=is_quote),
    )
    at_odds = (
        *builder.at_odds,
        *doubts.of_whole_orders(gathered.statements, builder),
        *doubts.of_other_subjects(gathered.statements),
        *doubts.mishaps_with_no_effect(reading, gathered.statements),
        *doubts.at_odds_with_changes(reading, builder, supplier_facts),
        *(() if is_quote else doubts.of_lines_with_no_news(reading, builder)),
    )
    reading = doubts.with_marks(reading, (*at_odds, *(one for one in of_wording if one.explained_by != "network")))
    unexplained = reading.unexplained
    changes = tuple(doubts.marked(change, unexplained) for change in builder.changes.values())
    says_something = has_news or bool(unexplained) or any(reading.claims("payment", "appointment", "all_is_well"))
    question, facts, conflicts = resolver.asker.open, tuple(builder.facts), tuple(builder.conflicts)
    places = frozenset(clause.place for clause in at_odds)
    return MailNews(reading, changes, quotes, supplier_facts, says_something, question, facts, conflicts, places)


def _supplier_facts(reading: Reading, builder: ChangeBuilder) -> tuple[SupplierFact, ...]:
    """A guessed fact is marked. "We can only supply 480 of the 600" is no cap on the supplier."""
    supplier, written_on = builder.resolver.supplier, builder.resolver.asker.written_on
    claims = list(reading.claims(*MAIL_FACTS))
    cued = {claim.type for _, claim in claims if not claim.is_guess}
    builder.doubted += (clause for clause, claim in claims if supplier is None or claim.type not in cued)
    dated = (clause for clause, _ in claims if makes(clause, "new_date", "missed_date") and not gives_a_cause(clause))
    builder.doubted += dated  # The date may be the trouble's own.
    if any(reading.claims("closure")):  # "Work resumes the next morning" doesn't call the closure off.
        builder.doubted += (clause for clause, claim in reading.claims("recovery") if not claim.all("dates"))
    if supplier is None:
        return ()
    of_one_order = {one_line(clause.sentence) for clause, _ in reading.claims("stock", "new_date", "reduced")}
    facts = _without_causes(facts_in(reading, supplier, written_on, types=MAIL_FACTS), reading, builder)
    return tuple(fact for fact in facts if fact.type != "capacity_cap" or fact.units or fact.quote not in of_one_order)


def _without_causes(facts: Sequence[SupplierFact], reading: Reading, builder: ChangeBuilder) -> list[SupplierFact]:
    """Leaves out a stoppage with no end that is only blamed for a line's new date, and marks it instead.

    The supplier has said what it comes to. Whether it goes on, and holds up other lines, is for a person to ask.
    """
    if not any(change.kind in ("date", "split") for change in builder.changes.values()):
        return list(facts)
    dating = {clause.sentence for clause, _ in reading.claims("new_date", "delay")}
    causes = [clause for clause, _ in reading.claims(*STOPPAGES) if clause.sentence in dating or gives_a_cause(clause)]
    quotes = {one_line(clause.sentence) for clause in causes}
    blamed = [fact for fact in facts if fact.type in STOPPAGES and not fact.last_day and fact.quote in quotes]
    builder.doubted += (clause for clause in causes if any(fact.quote == one_line(clause.sentence) for fact in blamed))
    return [fact for fact in facts if fact not in blamed]


def _only(reading: Reading, clauses: Sequence[Clause]) -> Reading:
    return reading.model_copy(update={"clauses": tuple(clauses)})
