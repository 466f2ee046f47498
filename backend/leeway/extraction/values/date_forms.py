"""Each way of writing a date: its pattern, and what it means.

dateparser's search takes "we may" for a month and an order number for a year, and gives one answer where a writer
may have meant either of two. These patterns take only what is plainly a date, and keep every reading.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

from leeway.extraction.calendar import day_or_none, in_likely_month, in_likely_year, monday_of, month_end, month_start
from leeway.extraction.values.sentence import PlainSentence

ORDINAL = r"(?:<ordinal_mark>|\.(?!\d))"
MEASURE = r"[\d%\"]|[.,:/]\d| ?(?:<count_unit>|<measure_unit>|<duration_unit>|<currency>|<percent>|<clock>)(?!')"

_START = r"(?<![a-z\d])"
_NUMBER_START = r"(?<![a-z\d/$€£#])(?<!\d[.,:])"
_SHORT_YEAR = r"(?<=[-/a-z])\d\d(?![a-z])|(?:(?<=[ก-ฮ]\.)|(?<=[ก-ฮ]\. ))[67]\d"
_YEAR = (
    r"(?:(?:\.?,? ?(?:<of> |[พค]\.ศ\. ?)?|[-/])"
    rf"(?P<year>20[1-4]\d|25[5-9]\d|{_SHORT_YEAR})(?!\d)(?: ?r\.)?)?"
)
_ANY_MONTH = "(?P<month><month>|<short_month>|<foreign_month>)"
_OWN_MONTH = "(?P<month><month>|<short_month>)"
_PERIOD = "(?:(?P<step><step>) ?)?(?P<period><period>)(?: ?(?P<step_after><step_after>))?"
_THE = "(?:the )?"
_PART = f"{_THE}(?P<part><part>)[ -]?(?:<of> ?)?"
_PART_AFTER = "(?:[ -]?(?:<of>|ayi(?:nin)? )?(?P<part_after><part_after>))"
_DAYS_OF_MONTH = {"start": (1, 7), "middle": (13, 15), "late": (21, 31), "end": (31, 31), None: (1, 31)}
_DAYS_OF_WEEK = {"start": (0, 1), "middle": (2, 2), "late": (3, 4), "end": (4, 4), None: (0, 4)}
_BUDDHIST_ERA, _REIWA_ERA = 543, 2018
_WEEK, _NEAR = timedelta(weeks=1), timedelta(days=90)
_OF_A_PRICE = r"<currency>|(?<![a-z])(?:pric|cost|quot|charg|invoic|(?:each|ea|rate|version|rev)(?![a-z]))|\d/\d"
_SURELY_THE_LAST = timedelta(days=75)
"""A month that is further back may as well be the coming one: "until November", said in March."""


@dataclass(frozen=True)
class Dating:
    """A sentence, when it was written, and how its writer's dates are to be read."""

    sentence: PlainSentence
    written_on: date
    day_first: bool | None
    past: bool


@dataclass(frozen=True)
class PossibleDays:
    days: Sequence[date | None] = ()
    """Each day that it could mean, the likeliest first. Of a period or a range, the last day."""
    earliest: date | None = None
    partial: bool = False
    """It names only a weekday or a day of the month, so that it could mean a later one too."""
    is_numbered: bool = False
    """It gives the day's number, so that a weekday may stand beside it or a range end with it."""
    end: int | None = None
    """Where it ends, if not where its match does."""


def _day(year: str | None, month: int, day: int, dating: Dating) -> date | None:
    if not year:
        return in_likely_year(month, day, dating.written_on, past=dating.past)
    number = int(year)
    if number < 100:
        number += 2500 if dating.sentence.language.code == "th" and number > 55 else 2000
    return day_or_none(number - _BUDDHIST_ERA if number > 2400 else number, month, day)


def _month_of(match: re.Match[str], sentence: PlainSentence) -> int:
    name = match["month"]
    if name.isdigit():
        return int(name)
    lists = (sentence.language.words(list_name) for list_name in ("month", "short_month", "foreign_month"))
    return int(next(words[name] for words in lists if name in words))


def _year_of(match: re.Match[str], sentence: PlainSentence) -> tuple[str | None, int | None]:
    """Returns the year or, if that number counts something, where the date ends."""
    if match["year"] and sentence.after(match.end("year"), MEASURE) and match.end("year") == match.end():
        before_year = sentence.text[: match.start("year")]
        return None, len(before_year.rstrip(" ,./-"))
    return match["year"], None


def _year_first(match: re.Match[str], dating: Dating) -> PossibleDays:
    era = match.groupdict().get("era")
    year = str(_REIWA_ERA + int(era)) if era else match["year"]
    return PossibleDays([_day(year, int(match["month"]), int(match["day"]), dating)], is_numbered=True)


def _day_and_month(match: re.Match[str], dating: Dating) -> PossibleDays:
    sentence = dating.sentence
    year, end = _year_of(match, sentence)
    if not year and _is_ordinary_word(match, sentence):
        return PossibleDays()
    if match.start("day") > match.start("month") and not match["mark"] and sentence.after(match.end("day"), MEASURE):
        return PossibleDays()
    month, last = _month_of(match, sentence), match.groupdict().get("last")
    day = _day(year, month, int(match["day"]), dating)
    if not (year or match["mark"]) and sentence.language.code == "en" and match.start("day") < match.start("month"):
        other = sentence.after(match.end(), rf" (\d\d?)(?![a-z]|-\d|{MEASURE}| (?:<month>|<short_month>))")
        if other:  # "20 March 24" is the 20th, or twenty things on the 24th.
            return PossibleDays([day, _day(None, month, int(other[1]), dating)], end=other.end())
    if last and day and int(last) > day.day:
        return PossibleDays([day_or_none(day.year, month, int(last))], day, end=end)
    return PossibleDays([day], is_numbered=True, end=match.end("mark" if match["mark"] else "day") if last else end)


def _is_ordinary_word(match: re.Match[str], sentence: PlainSentence) -> bool:
    """Returns whether the month is a word like "may" in "the other 12 may be late"."""
    start, end = match.span("month")
    if match["month"] in sentence.language.words("ordinary_short_month"):
        return not (sentence.after(end, r"\.") or sentence.before(start, "[-/]"))
    if sentence.written(start, end) not in ("may", "MAY") or match["mark"]:
        return False
    is_led = sentence.before(match.start(), "(?<![a-z])(?:on|by|until|till|to|for|from|eta|due|is|of|before|after):? ")
    return not is_led or bool(sentence.after(end, " (?:be|not|have|slip|ship|arrive|need|still|also)(?![a-z])"))


def _numeric(match: re.Match[str], dating: Dating) -> PossibleDays:
    first, second = int(match["first"]), int(match["second"])
    if not match["year"] and not _is_day_and_month(match, dating):
        return PossibleDays()
    day_first, month_first = _day(match["year"], second, first, dating), _day(match["year"], first, second, dating)
    order = True if match["by"] == "." else dating.day_first
    if (day_first and month_first and order is not None) or (match["by"] != "/" and not match["year"]):
        return PossibleDays([month_first if order is False else day_first], is_numbered=True)
    today = dating.written_on
    days = sorted(
        filter(None, (day_first, month_first)), key=lambda day: ((day < today) != dating.past, abs(day - today))
    )
    return PossibleDays(days, is_numbered=True)


def _is_day_and_month(match: re.Match[str], dating: Dating) -> bool:
    """Returns whether two numbers with no year are a date, and not a fraction, a price or a range."""
    sentence = dating.sentence
    counts = sentence.after(match.end("second"), f"{MEASURE}| of (?:the|your|our|an?) | in\\.")
    if counts or sentence.before(match.start(), "<currency> ?"):
        return False
    if match["by"] == "/":
        return True
    is_led, has_stop = sentence.before(match.start(), "<before_day> |<weekday>,? "), match[0].endswith(".")
    if match["by"] not in sentence.language.words("date_mark"):
        return match["by"] == "." and (bool(is_led and has_stop) or _is_a_near_day(match, dating))
    is_priced = sentence.before(match.start(), "(?:preis|cena|fiyat)[a-z]*:? (?:[a-z]+ )?")
    return bool(is_led or (not is_priced and match["by"] == "." and (has_stop or len(match[0]) == len("12.03"))))


def _is_a_near_day(match: re.Match[str], dating: Dating) -> bool:
    """Returns whether "25.03", in a language that writes prices so, is a day soon to come in a sentence of no price."""
    day = _day(None, int(match["second"]), int(match["first"]), dating)
    is_near = day and len(match["second"]) == 2 and timedelta(0) <= day - dating.written_on <= _NEAR
    is_priced = dating.sentence.after(match.end(), r" ?(?:per |/)")
    return bool(is_near) and not is_priced and not any(dating.sentence.matches(_OF_A_PRICE))


def _day_of_month(match: re.Match[str], dating: Dating) -> PossibleDays:
    day = in_likely_month(int(match["day"]), dating.written_on, past=dating.past)
    return PossibleDays([day], partial=True, is_numbered=True)


def _day_of_next_month(match: re.Match[str], dating: Dating) -> PossibleDays:
    """Reads "the 3rd of next month", and the same of this month or the last."""
    sentence = dating.sentence
    is_a_day = match["mark"] or (match["of"] and sentence.language.code != "en")
    if (
        not (is_a_day and (match["step"] or match["step_after"]))
        or sentence.meaning("period", match["period"]) != "month"
    ):
        return PossibleDays()
    month = month_start(dating.written_on, _step(match, sentence))
    return PossibleDays([day_or_none(month.year, month.month, int(match["day"]))], is_numbered=True)


def _bare_day(match: re.Match[str], dating: Dating) -> PossibleDays:
    """Reads "the 14th", "am 14." and "le 14", but not "the 2nd batch" or "il 20 per cento"."""
    sentence, end = dating.sentence, match.end()
    ends_a_phrase = sentence.after(end, r" ?(?:$|[,;!?)]|\.(?!\d))| (?:<to>|<through>|<at>) ")
    if sentence.language.code == "en":
        is_in_digits = sentence.written(*match.span("day")).isdecimal()
        has_article = match[0].startswith("the")
        is_day = match["mark"] not in (None, ".") and not sentence.after(end, r"[ -]<counted>| of \d| ?[cf](?![a-z])")
        is_day = is_day and (match["mark"] != "°" if is_in_digits else bool(has_article and ends_a_phrase))
        is_led = is_in_digits and has_article and sentence.before(match.start(), "(?<![a-z])(?:on|until|till) ")
        is_day = is_day or bool(is_led and ends_a_phrase)
    else:
        is_noun_next = sentence.written(end + 1, end + 2).isupper()
        is_in_digits = sentence.written(*match.span("day")).isdecimal()
        is_named = sentence.before(match.start(), "(?:el|del|al|no|o|do|ao) dia |il giorno ")
        is_day = bool(
            is_named or ends_a_phrase or (match["mark"] and not is_noun_next) or not sentence.language.is_spaced
        )
        is_day = is_day and is_in_digits and bool(sentence.before(match.start(), "(?:<before_day>|<weekday>,?) ?"))
        is_day = is_day and (bool(match["mark"]) or sentence.language.code not in ("de", "nl", "pl"))
    if not is_day or sentence.after(end, MEASURE):
        return PossibleDays()
    is_full_stop = match["mark"] == "." and "." not in sentence.language.words("date_mark")
    return replace(_day_of_month(match, dating), end=end - is_full_stop)


def _relative_day(match: re.Match[str], dating: Dating) -> PossibleDays:
    return PossibleDays(
        [dating.written_on + timedelta(days=int(dating.sentence.meaning("relative_day", match["word"])))]
    )


def _step(match: re.Match[str], sentence: PlainSentence) -> int:
    word = match["step"] or match["step_after"]
    return int(sentence.meaning("step", word)) if word else 0


def weekday_number(name: str, sentence: PlainSentence) -> int:
    return int(sentence.language.words("weekday").get(name) or sentence.meaning("short_weekday", name))


def _in_week(match: re.Match[str], dating: Dating) -> PossibleDays:
    sentence, period = dating.sentence, match.groupdict().get("period")
    if not (match["step"] or match["step_after"]) or (period and sentence.meaning("period", period) != "week"):
        return PossibleDays()
    monday = monday_of(dating.written_on) + _WEEK * _step(match, sentence)
    return PossibleDays([monday + timedelta(days=weekday_number(match["weekday"], sentence))])


def _weekday(match: re.Match[str], dating: Dating) -> PossibleDays:
    sentence, today, is_placed = dating.sentence, dating.written_on, match["step"] or match["step_after"]
    if is_placed and sentence.language.code == "zh":
        return _in_week(match, dating)
    if not is_placed and _is_no_weekday(match, sentence):
        return PossibleDays()
    weekday, step = weekday_number(match["weekday"], sentence), _step(match, sentence)
    if step < 0 or (dating.past and not is_placed and not match["plus"]):
        return PossibleDays([today - timedelta(days=(today.weekday() - weekday) % 7 or 7 * -step)], partial=not step)
    coming = today + timedelta(days=(weekday - today.weekday()) % 7)
    if match["plus"] or match["week"] or step > 1:
        return PossibleDays([coming + _WEEK])
    if step and weekday >= today.weekday():
        # Said on a Monday, "next Friday" is this week's to some people and next week's to others.
        return PossibleDays([coming + _WEEK, coming if (coming - today).days > 2 else None])
    if coming == today and not is_placed:
        return PossibleDays([today + _WEEK, today], partial=True)
    return PossibleDays([coming], partial=not is_placed)


def _is_no_weekday(match: re.Match[str], sentence: PlainSentence) -> bool:
    """Returns whether it is a name, or a word like "sat"."""
    start, end = match.span("weekday")
    if match["weekday"] in ("sat", "sun", "mon", "wed"):
        is_hyphenated = sentence.after(end, "-(?!<weekday>|<short_weekday>)[a-z]")
        return (
            bool(is_hyphenated)
            or sentence.written(start, end).islower()
            or sentence.written(end, end + 3).strip(" ").istitle()
        )
    return bool(sentence.before(start, r"<title>\.? "))


def _part(match: re.Match[str], sentence: PlainSentence) -> str | None:
    groups = match.groupdict()
    return next((sentence.meaning(name, match[name]) for name in ("part", "part_after") if groups.get(name)), None)


def _within_month(month: date, days: tuple[int, int]) -> PossibleDays:
    first, last = (month.replace(day=min(day, month_end(month).day)) for day in days)
    return PossibleDays([last], first if first != last else None)


def _within_week(monday: date, part: str | None) -> PossibleDays:
    first, last = (monday + timedelta(days=day) for day in _DAYS_OF_WEEK[part])
    return PossibleDays([last], first if first != last else None)


def _part_of_month(match: re.Match[str], dating: Dating) -> PossibleDays:
    sentence, part = dating.sentence, _part(match, dating.sentence)
    year = _year_of(match, sentence)[0] if len(match["year"] or "") == 4 else None
    name, is_numbered = match["month"], match["month"][0].isdigit()
    is_led = name in sentence.language.words("month") and sentence.before(match.start(), "<before_month> ?")
    is_verb = sentence.written(*match.span("month")) in ("may", "march") and not (part or year)
    is_a_name = sentence.after(match.end(), " [a-z]") and sentence.written(match.end() + 1, match.end() + 3).istitle()
    if not (part or year or is_numbered or (is_led and not is_verb and not is_a_name)) or match["year"] != year:
        return PossibleDays()
    middle = _day(year, _month_of(match, sentence), 15, dating)
    if not middle:
        return PossibleDays()
    possible = _within_month(middle, _DAYS_OF_MONTH[part])
    if year or dating.past or middle > dating.written_on - _SURELY_THE_LAST:
        return possible
    coming = _within_month(middle.replace(year=middle.year + 1), _DAYS_OF_MONTH[part])
    return replace(coming, days=[*coming.days, *possible.days])


def _week_of_month(match: re.Match[str], dating: Dating) -> PossibleDays:
    middle = _day(None, _month_of(match, dating.sentence), 15, dating)
    if not middle or dating.sentence.meaning("period", match["period"]) != "week":
        return PossibleDays()
    last = 7 * int(match["number"]) if match["number"] else month_end(middle).day
    return _within_month(middle, (last - 6, last))


def _part_of_this_month(match: re.Match[str], dating: Dating) -> PossibleDays:
    return _within_month(dating.written_on, _DAYS_OF_MONTH[dating.sentence.meaning("part_of_this_month", match[0])])


def _period(match: re.Match[str], dating: Dating) -> PossibleDays:
    step, part = _step(match, dating.sentence), _part(match, dating.sentence)
    if not (part or match["step"] or match["step_after"]):
        return PossibleDays()
    if dating.sentence.meaning("period", match["period"]) == "month":
        return _within_month(month_start(dating.written_on, step), _DAYS_OF_MONTH[part])
    return _within_week(monday_of(dating.written_on) + _WEEK * step, part)


def _numbered_week(match: re.Match[str], dating: Dating) -> PossibleDays:
    groups, week, today = match.groupdict(), int(match["week"]), dating.written_on
    last = int(groups.get("last") or week)
    if last == today.year % 100 != week + 1:
        last = week  # "KW 12/26" gives the year.
    if not 1 <= week <= last <= 53 or dating.sentence.after(match.end(), MEASURE):
        return PossibleDays()
    years = [int(match["year"])] if groups.get("year") else range(today.year - 1, today.year + 2)
    mondays = (date.fromisocalendar(year, 1, 1) + _WEEK * (week - 1) for year in years)
    monday = min(mondays, key=lambda day: abs(day - today - timedelta(days=-60 if dating.past else 60)))
    if last > week:
        return PossibleDays([monday + _WEEK * (last - week) + timedelta(days=4)], monday)
    if groups.get("weekday"):
        return PossibleDays([monday + timedelta(days=weekday_number(match["weekday"], dating.sentence))])
    return _within_week(monday, _part(match, dating.sentence))


DateForm = tuple[str, Callable[[re.Match[str], Dating], PossibleDays]]

_DAY = rf"{_NUMBER_START}{_THE}(?P<day>\d\d?)(?!\d)(?P<mark>{ORDINAL})?"
_WEEKDAY = "(?P<weekday><weekday>ENGLISH)"
_FORMS: tuple[DateForm, ...] = (
    (rf"{_START}(?P<year>2[05]\d\d)(?P<by>[-/.])(?P<month>\d\d?)(?P=by)(?P<day>\d\d?)(?!\d)", _year_first),
    (rf"{_DAY}(?: ?<of> ?| de |[ ./-])?{_ANY_MONTH}{_YEAR}", _day_and_month),
    (
        rf"{_NUMBER_START}(?P<first>\d\d?)(?P<by>[-/.])(?P<second>\d\d?)"
        r"(?:(?P=by)(?P<year>2[05]\d\d|\d\d)(?: ?r\.)?|(?<=\.\d)\.|(?<=\.\d\d)\.)?(?![a-z\d]|[./]\d|-[a-z])",
        _numeric,
    ),
    (_DAY, _bare_day),
    (rf"{_DAY} (?P<of><of> )?{_PERIOD}", _day_of_next_month),
    (rf"{_START}(?P<word><relative_day>)(?: <part_of_day>)?", _relative_day),
    (rf"{_START}{_PERIOD},? ?(?:(?:<before_day>|<of>) ?)?{_WEEKDAY}", _in_week),
    (rf"{_START}{_WEEKDAY},? ?(?:<of> ?)?{_PERIOD}", _in_week),
    (
        rf"{_START}(?P<plus>a week (?:on|from) )?(?:(?P<step><step>) ?)?{_WEEKDAY}"
        r"(?: ?(?P<step_after><step_after>)|(?P<week> week)(?= ?(?:$|[,.;!?)])))?(?: <part_of_day>)?",
        _weekday,
    ),
    (rf"{_START}(?:{_PART})?{_OWN_MONTH}{_PART_AFTER}?{_YEAR}", _part_of_month),
    (
        rf"{_START}{_THE}(?:(?P<number>[1-4]){ORDINAL}|last|letzte[nr]?|ultima|derniere|laatste) "
        rf"(?P<period><period>) (?:<of> ?|in |im )?{_OWN_MONTH}",
        _week_of_month,
    ),
    ("<part_of_this_month>", _part_of_this_month),
    (rf"{_START}(?:{_PART})?{_THE}{_PERIOD}{_PART_AFTER}?", _period),
    (
        rf"{_START}(?:{_PART})?<week_label>\.? ?(?P<week>\d\d?)(?:[-/](?P<last>\d\d?))?(?:[/ ](?P<year>20\d\d))?(?!\d)",
        _numbered_week,
    ),
    (rf"{_START}{_WEEKDAY},? (?:(?:<of>|<in>) )?(?:<article> )?<week_label>\.? ?(?P<week>\d\d?)(?!\d)", _numbered_week),
)
_ENGLISH_FORMS: tuple[DateForm, ...] = (
    (
        rf"{_START}{_OWN_MONTH}(?:\.? {_THE}|[.-])?(?P<day>\d\d?)(?!\d)(?P<mark><ordinal_mark>)?(?![a-z])"
        rf"(?:(?: ?<through> ?| <and> )(?P<last>\d\d?)<ordinal_mark>?(?![a-z]|{MEASURE}))?{_YEAR}",
        _day_and_month,
    ),
)
_ORDINAL_WEEK: DateForm = (r"(?<![\d.])(?P<week>\d\d?)\. ?<week_label>", _numbered_week)
_EAST_ASIAN_FORMS: tuple[DateForm, ...] = (
    (
        r"(?:(?:(?P<year>20\d\d)|令和(?P<era>\d\d?)) ?年 ?)?"
        r"(?<!\d)(?P<month>\d\d?) ?月 ?(?P<day>\d\d?)(?!\d)(?: ?[日号號])?",
        _year_first,
    ),
    (rf"{_PERIOD}(?P<of><of>)?(?P<day>\d\d?)(?P<mark>[日号])", _day_of_next_month),
    (r"第(?P<week>\d\d?)[周週]", _numbered_week),
)
_FORMS_BY_LANGUAGE: dict[str, tuple[DateForm, ...]] = {
    "en": _ENGLISH_FORMS,
    "de": (_ORDINAL_WEEK,),
    "pl": (_ORDINAL_WEEK,),
    "tr": (_ORDINAL_WEEK,),
    "zh": (
        *_EAST_ASIAN_FORMS,
        (r"(?<![a-z\d-])(?P<day>\d\d?)[日号](?![内后仓线柜楼门])", _day_of_month),
        *_ENGLISH_FORMS,
    ),
    "ja": (*_EAST_ASIAN_FORMS, (r"(?<!\d)(?P<day>\d\d?)日(?=に|まで|着|\(|から|$)", _day_of_month), *_ENGLISH_FORMS),
}


def date_forms(code: str) -> list[DateForm]:
    """Returns a language's patterns, each with the function that reads its matches."""
    short_weekdays = "|<short_weekday>" if code == "en" else ""
    forms = (*_FORMS, *_FORMS_BY_LANGUAGE.get(code, ()))
    return [(pattern.replace("ENGLISH", short_weekdays), read) for pattern, read in forms]
