"""Marks the clauses whose claims are plausible alone, and not beside the rest of the mail or the records."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date

from leeway.domain.readings import Clause, Reading
from leeway.domain.supplier_facts import SupplierFact
from leeway.extraction.claim_values import values_of
from leeway.extraction.words import words_of
from leeway.purchasing.mail.changes import ChangeBuilder
from leeway.purchasing.mail.claims import CLAIM_SET, MAIL_FACTS, NEWS
from leeway.purchasing.mail.order_book import MailedLine
from leeway.purchasing.mail.prices import PRICE_CLAIMS
from leeway.purchasing.mail.statements import RECORD_TYPES, About, Statement, is_narrow, makes
from leeway.supply.updates import Change

_OF_A_QUOTE = ("fee", "minimum", "lead_time", "declined", "valid")
_OF_NEWS = ("reason", "upstream", "outside_trouble", "concerns", "old_date")
_LEAVE_LINES_ALONE = (
    "payment",
    "others_unchanged",
    "all_is_well",
    "as_listed",
    "quality_hold",
    "capacity_cap",
    *PRICE_CLAIMS,
)
_OF = ("of", "from", "for", "on", "von", "aus", "fur", "zu", "de", "del", "du", "di", "da", "do", "van", "z")
_OTHER_BUSINESS = ("payment", "appointment", "upstream")
_LONGEST_LINKING_WORDS = len("that is to say on ")
_MOST_SEARCHED, _MOST_QUOTED = 20, 3
_NEEDS_ANOTHER = {
    "discontinued": ("cancelled", "reduced"),
    "takes_effect": PRICE_CLAIMS,
    "price_notice": PRICE_CLAIMS,
    "during_stoppage": MAIL_FACTS,
    "reopening": MAIL_FACTS,
}


def without_their_news(reading: Reading, *, has_news: bool, is_quote: bool) -> Iterator[Clause]:
    """Yields the clauses that belong to news which the mail doesn't give, such as a reason with nothing to explain."""
    types = {claim.type for _, claim in reading.claims()}
    for clause, claim in () if is_quote else reading.claims():
        is_alone = claim.type in _NEEDS_ANOTHER and types.isdisjoint(_NEEDS_ANOTHER[claim.type])
        if is_alone or claim.type in _OF_A_QUOTE or (claim.type in _OF_NEWS and not has_news):
            yield clause


def at_odds_with_changes(reading: Reading, builder: ChangeBuilder, facts: Sequence[SupplierFact]) -> Iterator[Clause]:
    """Yields the clauses that may alter a change, or be only its cause.

    Those are material that comes after the goods, a slip from a date that is not on record, a stoppage with no
    dates, and a value or a record that a model passed over.
    """
    if not builder.changes:
        return
    last_day = max((part.on for change in builder.changes.values() for part in change.proposed.parts), default=date.max)
    known_days = {day for line in builder.settled for day in line.known_days}
    for clause, claim in reading.claims("upstream"):
        if any(min(when.days) > last_day for when in claim.all("dates")):
            yield clause
    for clause, claim in reading.claims("old_date") if any(reading.claims("delay")) else ():
        if known_days.isdisjoint(day for former in claim.all("former") for day in former.days):
            yield clause
    if any(fact.type == "closure" and not fact.last_day for fact in facts):
        yield from (clause for clause, _ in reading.claims("closure"))
    for clause in reading.clauses:
        values = [value for value in clause.candidates if value.type in CLAIM_SET.must_use and not value.is_no_news]
        values += (value for value in clause.candidates if value.type in RECORD_TYPES)
        if values and clause.explained_by == "model" and not clause.claims:
            yield clause


def of_lines_with_no_news(reading: Reading, builder: ChangeBuilder) -> Iterator[Clause]:
    """Yields the clauses that name an order or a line of which the mail gives no news."""
    for clause in reading.clauses:
        types = {value.type for value in clause.candidates}
        is_named = "order" in types or "line" in types or ("item" in types and builder.settled)
        if is_named and (builder.settled or clause.claims) and not makes(clause, *_LEAVE_LINES_ALONE):
            lines = builder.resolver.lines(clause.about, clause.sentence, may_ask=False)
            with_news = {line.po for line in builder.settled.intersection(lines)}
            has_silent_order = "order" in types and any(line.po not in with_news for line in lines)
            if has_silent_order or (lines and not with_news):
                yield clause


def of_whole_orders(statements: Sequence[Statement], builder: ChangeBuilder) -> Iterator[Clause]:
    """Yields news of a whole order, if the mail speaks of some of its lines and gives those no news of their own."""

    def lines_of(about: About, quote: str) -> set[MailedLine]:
        return set(builder.resolver.lines(about, quote, may_ask=False))

    general, with_news = list[Statement](), set[MailedLine]()
    for statement in (statement for statement in statements if statement.topic != "trouble"):
        if is_narrow(statement.about) or statement.portion.quantity:
            with_news |= lines_of(statement.about, statement.quote)
        elif statement.topic != "on_time" and statement.flags.isdisjoint(("whole_order", "rest")):
            general.append(statement)
    narrow = (clause for clause in builder.resolver.reading.clauses if is_narrow(clause.about))
    named = {line for clause in narrow for line in lines_of(clause.about, clause.sentence)}
    for statement in general if named - with_news else ():
        lines = lines_of(statement.about, statement.quote)
        if (lines & named) - with_news and not lines <= named:
            yield statement.clause


def of_other_subjects(statements: Sequence[Statement]) -> Iterator[Clause]:
    """Yields news whose subject may be an unknown word, as in "the bulk of PO 7" or "samples from PO 7"."""
    for clause in (statement.clause for statement in statements if statement.topic != "trouble"):
        for record in (value for value in clause.candidates if value.type in RECORD_TYPES):
            before = [word.key for word in words_of(clause.text, 0, max(record.start - clause.start, 0), ())]
            if len(before) > 1 and before[-1] in _OF and before[-2] in clause.unknown_words:
                yield clause


def of_other_dates(reading: Reading, statements: Sequence[Statement]) -> Iterator[Clause]:
    """Yields the clauses whose date may be of something else.

    Such a date follows talk of papers, or stands bare after talk of a payment or a visit. Or it is beside unknown
    words in a clause that says nothing changes, as in "the audit on 10 March won't affect us".
    """
    stated = {statement.clause.place for statement in statements}
    for previous, clause in zip((None, *reading.clauses), reading.clauses, strict=False):
        if clause.place not in stated or all(value.type != "date" for value in clause.candidates):
            continue
        before = previous if previous and previous.sentence == clause.sentence else None
        other_characters = len(clause.text) - sum(len(value.text) for value in clause.candidates)
        is_bare = other_characters <= _LONGEST_LINKING_WORDS and len(clause.candidates) == 1
        is_of_other_business = is_bare and makes(before, *_OTHER_BUSINESS)
        names_a_record = any(value.type in RECORD_TYPES for value in clause.candidates)
        is_of_papers = makes(before, "enclosure", "names_papers") and not (makes(before, *NEWS) or names_a_record)
        if is_of_other_business or is_of_papers or (makes(clause, "on_time") and clause.unknown_words):
            yield clause


def with_loose_values(reading: Reading) -> Iterator[Clause]:
    """Yields the clauses that the classifier took for harmless, and whose figures may be of their sentence's news."""
    with_news = {
        clause.sentence for clause, _ in reading.claims(*NEWS, "stock", "all_is_well") if not makes(clause, "payment")
    }
    for clause in reading.clauses:
        if clause.explained_by == "classifier" and clause.sentence in with_news:
            used = set(values_of(clause.claims))
            values = (value for value in clause.candidates if value.type in CLAIM_SET.must_use)
            if any(value not in used and not value.is_no_news for value in values):
                yield clause


def mishaps_with_no_effect(reading: Reading, statements: Sequence[Statement]) -> Iterator[Clause]:
    """Yields the mishaps that follow a mail's last word that all is well, if it gives no other news."""
    is_all_well = all(statement.topic == "on_time" and "reduced" not in statement.flags for statement in statements)
    if statements and is_all_well and not any(reading.claims(*MAIL_FACTS, *PRICE_CLAIMS)):
        last = statements[-1].clause
        for clause, _ in reading.claims("mishap"):
            if clause.place >= last.place:
                yield clause


def with_marks(reading: Reading, doubted: Iterable[Clause]) -> Reading:
    """Returns the reading with those clauses unexplained, unless a person has said what they claim."""
    places = {clause.place for clause in doubted if clause.explained_by != "person"}
    clauses = (
        clause.model_copy(update={"explained_by": None}) if clause.place in places else clause
        for clause in reading.clauses
    )
    return reading.model_copy(update={"clauses": tuple(clauses)})


def marked(change: Change, unexplained: Sequence[Clause]) -> Change:
    """Returns the change flagged, and with any marked sentence that may bear on it in its quotation."""
    if not unexplained:
        return change
    bearing = [clause.sentence for clause in unexplained[:_MOST_SEARCHED] if _may_be_about(clause, change)]
    quote = " … ".join(dict.fromkeys((*change.quote.split(" … "), *bearing[:_MOST_QUOTED])))
    note = "Some words of this mail were not understood. Read them before you accept this."
    return change.model_copy(
        update={"is_marked": True, "quote": quote, "notes": tuple(dict.fromkeys((*change.notes, note)))}
    )


def _may_be_about(clause: Clause, change: Change) -> bool:
    orders = clause.about.get("order", ())
    return not orders or any(change.po in order.values for order in orders)
