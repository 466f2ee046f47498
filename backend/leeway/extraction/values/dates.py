"""Finds the dates in a sentence, and joins each with its weekday or with the other end of its range."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta

from leeway.domain.readings import CandidateValue
from leeway.extraction.calendar import day_or_none, in_likely_month, monday_of, month_start
from leeway.extraction.spans import Span, without_overlaps
from leeway.extraction.values.date_forms import MEASURE, ORDINAL, Dating, date_forms, weekday_number
from leeway.extraction.values.durations import durations_in
from leeway.extraction.values.sentence import PlainSentence, blanked

_ANY_WEEKDAY = "(?P<weekday><weekday>|<short_weekday>)"
_WEEKDAY_BEFORE = rf"(?:<step> ?)?{_ANY_WEEKDAY}(?P<stop>\.)?(?: <step_after>)?,? ?(?P<bracket>\()?(?:<article> ?)?"
_WEEKDAY_AFTER = rf" ?\({_ANY_WEEKDAY}\.?\)|,? ?(?P<plain><weekday>)"
_RANGE_START = (
    rf"(?:(?P<between><between>) (?:<article> )?|(?P<from><from>) ?(?:<article> ?)?)?"
    r"(?P<start>the |<weekday>,? (?:<article> )?)?"
    rf"(?<![a-z\d/#-])(?<!\d[.,:])(?P<first>\d\d?)(?P<mark>{ORDINAL})?"
    r" ?(?:(?P<through><through>)|(?P<to><to>)|(?P<and><and>)) ?(?:<article> )?(?:<weekday>,? (?:<article> )?)?"
)
_JUST_BEFORE_DAYS = 14
_LONGEST_RANGE_OVER_MONTH_END = timedelta(days=16)
_NEAR_CHARACTERS = 80


@dataclass(frozen=True)
class _WrittenDate(Span):
    days: tuple[date, ...]
    earliest: date | None = None
    partial: bool = False
    is_numbered: bool = False


def dates_in(dating: Dating) -> Iterator[CandidateValue]:
    sentence, text = dating.sentence, dating.sentence.text
    relative = list(_relative_dates(dating))
    for phrase in sentence.matches("<no_date>"):
        sentence.text = blanked(sentence.text, *phrase.span())
    by_length = sorted((*_calendar_dates(dating), *relative), key=lambda written: written.start - written.end)
    dates: list[_WrittenDate] = []
    for written in without_overlaps(by_length):
        written = _in_month_just_named(written, dates[-1], dating) if dates else written
        if dates and _are_a_range(dates[-1], written, sentence):
            first = dates.pop()
            written = replace(written, start=first.start, earliest=first.earliest or first.days[0], partial=False)
        dates.append(written)
    sentence.text = text
    for written in dates:
        suffix = sentence.after(written.end, "'[a-z]+") if sentence.language.code == "tr" else None
        least, days = written.earliest and written.earliest.isoformat(), map(date.isoformat, written.days)
        end = suffix.end() if suffix else written.end
        yield sentence.take(written.start, end, "date", days, least=least, vague=written.partial)


def writes_day_first(text: str) -> bool | None:
    """Returns the order that a writer's other dates show, if any: nobody means month 25 by 25/3."""
    pairs = re.findall(r"(?<![A-Za-z\d/.-])(\d\d?)/(\d\d?)(?:/\d{2,4})?(?![A-Za-z\d/\"])", text.replace("24/7", ""))
    numbers = [(int(first), int(second)) for first, second in pairs]
    orders = {first > 12 for first, second in numbers if 0 < min(first, second) <= 12 < max(first, second) < 32}
    return orders.pop() if len(orders) == 1 else None


def _calendar_dates(dating: Dating) -> Iterator[_WrittenDate]:
    sentence = dating.sentence
    for pattern, read in date_forms(sentence.language.code):
        for match in sentence.matches(pattern):
            possible = read(match, dating)
            if days := tuple(dict.fromkeys(day for day in possible.days if day)):
                end = possible.end or match.end()
                written = _WrittenDate(
                    match.start(), end, sentence.text[match.start() : end], days, possible.earliest, possible.partial
                )
                if possible.is_numbered:
                    written = replace(written, is_numbered=True)
                    yield _as_week(written, sentence) or _as_range(written, sentence) or _on_weekday(written, sentence)
                yield written


def _as_week(written: _WrittenDate, sentence: PlainSentence) -> _WrittenDate | None:
    if not (lead := sentence.before(written.start, "(?:the )?<week_of> ")):
        return None
    fridays = tuple(monday_of(day + timedelta(days=1)) + timedelta(days=4) for day in written.days)
    return replace(written, start=lead.start(), days=fridays, earliest=written.days[0])


def _as_range(written: _WrittenDate, sentence: PlainSentence) -> _WrittenDate | None:
    """Returns the date with a first day that lacks its month, as in "from 6 to 17 April"."""
    lead, last = sentence.before(written.start, _RANGE_START), written.days[0]
    if not lead or len(written.days) > 1 or sentence.before(lead.start("first"), r"(?:<month>|<short_month>)\.? ?"):
        return None
    number = int(lead["first"])
    is_plain = lead["from"] or lead["between"] or lead["mark"] or (lead["through"] and " - " not in lead[0])
    counts_or_names = sentence.before(lead.start(), r"(?:<label>|<before_count>)[.:]? (?:the )?")
    if not (is_plain or (not counts_or_names and 0 < last.day - number <= (3 if lead["and"] else 14))):
        return None
    month = month_start(last, 0 if number < last.day else -1)
    first = day_or_none(month.year, month.month, number)
    if not first or (number >= last.day and last - first > _LONGEST_RANGE_OVER_MONTH_END):
        return None
    start = lead.start() if lead["between"] else lead.start("start" if lead["start"] else "first")
    return replace(written, start=start, earliest=first)


def _on_weekday(written: _WrittenDate, sentence: PlainSentence) -> _WrittenDate:
    """Keeps the readings that fit a weekday beside the date. If none does, the day or the weekday may be right."""
    if named := sentence.before(written.start, _WEEKDAY_BEFORE):
        name, closes = named["weekday"], bool(named["bracket"] and sentence.after(written.end, r"\)"))
        is_sure = name in sentence.language.words("weekday") or named["stop"] or sentence.language.code == "en"
        joined = replace(written, start=named.start(), end=written.end + closes)
    elif named := sentence.after(written.end, _WEEKDAY_AFTER):
        name, is_sure = named["weekday"] or named["plain"], not named["plain"]
        joined = replace(written, end=named.end())
    else:
        return written
    weekday, likeliest = weekday_number(name, sentence), written.days[0]
    if fitting := tuple(day for day in written.days if day.weekday() == weekday):
        return replace(joined, days=fitting)
    nearest = likeliest + timedelta(days=(weekday - likeliest.weekday() + 3) % 7 - 3)
    return replace(joined, days=(*written.days, nearest)) if is_sure else written


def _relative_dates(dating: Dating) -> Iterator[_WrittenDate]:
    sentence = dating.sentence
    for duration in durations_in(sentence):
        leading = sentence.before(duration.start, "(?:<in>|(?P<ago><ago_before>)) ?(?:<about> ?)?")
        trailing = sentence.after(duration.end, "(?:'s?)? ?(?:<from_now>|(?P<ago><ago>))| out(?![a-z]| of)")
        if trailing or (leading and not sentence.after(duration.end, " <counted_from>")):
            moved = replace(duration, earlier=any(match and match["ago"] for match in (leading, trailing)))
            first, last = sorted((moved.after(dating.written_on, moved.least), moved.after(dating.written_on)))
            start, end = leading.start() if leading else moved.start, trailing.end() if trailing else moved.end
            yield _WrittenDate(start, end, "", (last,), first if first != last else None, moved.vague)
    yield from _weekdays_with_number(dating)


def _weekdays_with_number(dating: Dating) -> Iterator[_WrittenDate]:
    """Yields "Friday 13", where the 13th is a Friday. Otherwise the number may count something."""
    for match in dating.sentence.matches(rf"(?P<weekday><weekday>) (?P<day>\d\d?)(?![a-z]|{MEASURE})"):
        day = in_likely_month(int(match["day"]), dating.written_on, past=dating.past)
        if day and day.weekday() == weekday_number(match["weekday"], dating.sentence):
            yield _WrittenDate(*match.span(), match[0], (day,))


def _are_a_range(first: _WrittenDate, last: _WrittenDate, sentence: PlainSentence) -> bool:
    joint = sentence.after(first.end, " ?(?:<through>|(?P<and><and>)) ?(?:<article> ?)?")
    if not joint or joint.end() != last.start or len(first.days) > 1 or first.days[0] >= min(last.days):
        return False
    return not joint["and"] or bool(sentence.before(first.start, "<between> (?:<article> )?"))


def _in_month_just_named(written: _WrittenDate, previous: _WrittenDate, dating: Dating) -> _WrittenDate:
    """Moves a bare day to the month that was just named, as in "from 10 April to the 24th"."""
    if not (written.partial and written.is_numbered and len(written.days) == len(previous.days) == 1):
        return written
    anchor, number = previous.days[0], written.days[0].day
    is_alone = written.end - written.start == len(written.text)
    if not is_alone or dating.past or anchor < dating.written_on or written.start - previous.end > _NEAR_CHARACTERS:
        return written
    day = day_or_none(anchor.year, anchor.month, number)
    if not day or day < max(dating.written_on, anchor - timedelta(days=_JUST_BEFORE_DAYS)):
        day = in_likely_month(number, month_start(anchor, 1), past=False)
    return replace(written, days=(day,)) if day else written
