"""Marks the clauses behind a change to one line, where the change itself suggests that they were misread."""

from collections.abc import Iterator, Sequence

from leeway.domain.readings import Clause, Reading
from leeway.purchasing.mail.statements import Statement, makes, portion_of
from leeway.supply.updates import Change

_LEAST_CHANCE_OF_A_DATE = 0.35


def doubts_about(
    change: Change, statements: Sequence[Statement], sources: Sequence[Statement], reading: Reading
) -> Iterator[Clause]:
    """`statements` are all that apply to the line, and `sources` those that gave its dates."""
    if any(part.assumed for part in change.proposed.parts):
        # A bare number may count something else, and a rest that is named elsewhere may be this line's.
        has_dated_rest = any(makes(clause, "new_date") for clause, _ in reading.claims("rest"))
        has_stray_rest = has_dated_rest and not any(other.portion.rest for other in statements)
        has_a_carried_count = any(source.portion != portion_of(source.clause) for source in sources)
        is_unlikely = has_stray_rest or has_a_carried_count or change.changes_nothing
        yield from (other.clause for other in statements if is_unlikely or _has_a_bare_number(other))
    if change.changes_nothing:
        return
    yield from (source.clause for source in sources if "on_time" in source.flags and source.when and source.when.least)
    if change.kind == "date" and all(source.chance_of_a_date < _LEAST_CHANCE_OF_A_DATE for source in sources):
        yield from (source.clause for source in sources)


def early_weekdays(change: Change, sources: Sequence[Statement], reading: Reading) -> Iterator[Clause]:
    """Beside an excuse, a "Thursday" that would bring the line forward may be of a later week."""
    if not (change.changes_nothing or change.is_bad_news) and any(reading.claims("reason", "correction")):
        yield from (source.clause for source in sources if _has_a_bare_weekday(source))


def _has_a_bare_weekday(statement: Statement) -> bool:
    when = statement.when
    return bool(when and when.vague and not any(map(str.isdigit, when.text)))


def _has_a_bare_number(statement: Statement) -> bool:
    portion = statement.portion
    return bool(portion.quantity) and not (portion.unit or portion.out_of)
