"""What a date, a number or a duration is worth, however it is written."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import NamedTuple

DATE, NUMBER, DURATION = "date", "number", "duration"
KINDS = (DATE, NUMBER, DURATION)


class Duration(NamedTuple):
    amount: Decimal
    unit: str

    def __str__(self) -> str:
        return f"{self.amount.normalize():f} {self.unit}{'s' * (self.amount != 1)}"


Value = date | Decimal | Duration


class TypedValue(NamedTuple):
    """A span of a text, with its value under each convention that can read it, the most usual first.

    The conventions are `dmy`, `mdy` and `ymd` for a date in figures, `point` and `comma` for a decimal mark, and
    the empty one where there is no choice. `unit` is a number's currency or percent sign.
    """

    start: int
    end: int
    kind: str
    readings: dict[str, Value]
    unit: str = ""

    @property
    def keys(self) -> set[str]:
        return set(map(typed_key, self.readings.values()))

    def matches(self, other: "TypedValue") -> bool:
        units = {sign_of(each) for each in (self.unit, other.unit) if each}
        return len(units) < 2 and not self.keys.isdisjoint(other.keys)


_words = str.split
MONTHS = _words("january february march april may june july august september october november december")
_SMALL = _words(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
)
_TENS = _words("twenty thirty forty fifty sixty seventy eighty ninety")
_ORDINALS = _words(
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
_WORTH = (
    {word: n for n, word in enumerate(_SMALL)}
    | {word: 10 * n for n, word in enumerate(_TENS, 2)}
    | {word: n for n, word in enumerate(_ORDINALS, 1)}
    | {"thirtieth": 30}
)
_SCALES = {
    "thousand": 3,
    "k": 3,
    "million": 6,
    "mln": 6,
    "mn": 6,
    "m": 6,
    "billion": 9,
    "bn": 9,
    "trillion": 12,
}
_SIGNS = {
    "USD": "$",
    "US$": "$",
    "EUR": "€",
    "GBP": "£",
    "JPY": "¥",
    "INR": "₹",
    "PERCENT": "%",
    "PER CENT": "%",
}
_SIGNS |= {"DOLLARS": "$", "EUROS": "€", "RS": "₹", "RS.": "₹", "MYR": "RM"}
_IN_SMALLER_UNIT = {"year": (12, "month"), "week": (7, "day"), "hour": (60, "minute")}
_MOST_DIGITS = 24  # a longer run is a code
_PIVOT = 69  # as POSIX reads a year of two figures

_LETTER = r"[^\W\d_]"
_ONES = "|".join(_SMALL[1:10])
_UNDER_100 = rf"(?:(?:{'|'.join(_TENS)})(?:[-\s]+(?:{_ONES}))?|{'|'.join(reversed(_SMALL))})"
_SPELT = rf"(?:(?:{_ONES})[-\s]+hundred(?:[-\s]+(?:and\s+)?{_UNDER_100})?|{_UNDER_100})\b"
_NTH = rf"(?:(?:twenty|thirty)[-\s])?(?:{'|'.join(_ORDINALS)}|thirtieth)\b"
_MONTH = rf"(?P<month>{'|'.join(MONTHS)}|sept|{'|'.join(name[:3] for name in MONTHS)})(?!{_LETTER})\.?"
_DAY = rf"(?P<day>\d\d?(?!\d)(?:\s?(?:st|nd|rd|th)\b)?|{_NTH})"
_GAP = r"[\s,./_-]{0,6}"
_YEAR = r"(?P<year>(?:1[6-9]|2[01])\d\d)(?!\d)"
_NAMED_DATES = [
    re.compile(rule, re.IGNORECASE)
    for rule in (
        rf"(?<![\w:]){_DAY}{_GAP}(?:day\s+)?(?:of[\s_]+)?{_MONTH}{_GAP}{_YEAR}",
        rf"(?<!{_LETTER}){_MONTH}{_GAP}(?:the\s+)?{_DAY}{_GAP}{_YEAR}",
        rf"(?<!\w)(?P<day>\d\d?)(?P<mark>[ /.-]?){_MONTH}(?P=mark)(?P<year>\d\d)(?![.,:]?\d)",
        rf"(?<!\d){_YEAR}[ /.-]{_MONTH}[ /.-](?P<day>\d\d?)(?!\d)",
        rf"(?<!\d){_YEAR}\s?年\s?(?P<month>\d\d?)\s?月\s?(?P<day>\d\d?)\s?日",
    )
]
_FIGURES_DATE = re.compile(
    r"(?<!\d)(?<!\d[./-])(\d{4}|\d\d?) ?([./-]) ?(\d\d?) ?\2 ?(\d{4}|\d\d?)(?!\d|\2\d)"
)
_DURATION = re.compile(
    rf"(?<![\w.,])(?:(?P<count>\d+(?:\.\d+)?|{_SPELT})(?:[-\s]*\(\s*(?:\d+|{_SPELT})\s*\))?\)?[-\s]*"
    r"(?:(?:full|calendar|consecutive)\s+)?(?P<unit>(?:(?:business|working)\s+)?day|week|month|year|yr|hour|minute)s?"
    rf"|(?P<nth>{_NTH}|\d\d?(?:st|nd|rd|th))(?:\s*\(\w+\))?\s+anniversary)\b",
    re.IGNORECASE,
)
_CURRENCY = r"(?:US|[ACS]|HK|NZ|R)?[$£€¥₹₩₽₺₪]|USD|EUR|GBP|CHF|JPY|CAD|AUD|NZD|INR|CNY|SGD|MYR|SEK|NOK|DKK|PLN|RM|Rs\.?"
_NUMBER = re.compile(
    rf"(?P<open>\()?(?P<minus>(?<![\w-])[-−–])?(?:(?<!{_LETTER})(?P<before>{_CURRENCY}) ?(?P<late>[-−])?)?"
    r"(?P<digits>\d{1,3}(?:[\xa0\u202f'’]\d{3})+(?:[.,]\d+)?(?!\d)|\d{1,3}(?: \d{3})+,\d\d(?!\d)"
    r"|\d+(?:[.,]\d+)*|(?<![\w.])\.\d+)"
    rf"(?i:(?:\s(?=\w\w)|(?(before)|(?!)))(?P<scale>{'|'.join(_SCALES)})\b)?"
    rf"(?: ?(?P<after>%|(?i:per ?cent|dollars|euros)\b|(?:{_CURRENCY})(?!{_LETTER}| ?\d)))?(?(open)(?P<close>\))?)"
)
_SPELT_NUMBER = re.compile(rf"\b{_SPELT}", re.IGNORECASE)
_CONVENTIONS = {
    "point": (re.compile(r"(?:\d*|[1-9]\d{0,2}(?:(?:,\d\d)*,\d{3})+)(?:\.\d+)?"), ",", "."),
    "comma": (re.compile(r"(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?"), ".", ","),
}


def find_typed(text: str) -> list[TypedValue]:
    """The dates, the durations, and the numbers outside dates, in reading order.

    >>> text = "From the 18th day of April, 2001, pay $1,200.50."
    >>> [str(value) for found in find_typed(text) for value in found.readings.values()]
    ['2001-04-18', '1200.50']
    """
    dates, in_date = [], bytearray(len(text))
    for found in _dates(text):
        if not any(in_date[found.start : found.end]):
            in_date[found.start : found.end] = b"\1" * (found.end - found.start)
            dates.append(found)
    numbers = (each for each in _numbers(text) if not any(in_date[each.start : each.end]))
    return sorted([*dates, *_durations(text), *numbers], key=lambda each: each[:2])


def parse_typed(text: str) -> TypedValue | None:
    """The value that the whole text is.

    >>> parse_typed("two (2) years").matches(parse_typed("24 months")), parse_typed("2) years later")
    (True, None)
    >>> sorted(parse_typed("03/04/2020").keys)
    ['2020-03-04', '2020-04-03']
    """
    text = re.sub(r"(?<=\d)[ T]00:00(?::00)?$", "", text.strip())  # as a date leaves pandas or a spreadsheet
    if re.fullmatch(r"-?\d(\.\d+)?E[+-]\d\d?", text, re.IGNORECASE):
        return TypedValue(0, len(text), NUMBER, {"": Decimal(text)})
    # Only a whole text can be taken so: in a document, "2 400" may be two numbers.
    if re.fullmatch(r"-?[1-9]\d{0,2}( \d{3})+([.,]\d+)?", text):
        text = text.replace(" ", "")
    return next((each for each in find_typed(text) if each[:2] == (0, len(text))), None)


def reading(typed: TypedValue, convention: str) -> tuple[Value, bool]:
    """Its value, and whether that is a guess: the convention is not known, and the usual ones disagree."""
    if convention in typed.readings:
        return typed.readings[convention], False
    first, *others = (
        value for name, value in typed.readings.items() if name != "ymd" or len(typed.readings) == 1
    )
    is_grouped = (
        isinstance(first, Decimal) and first >= 1000 and typed.unit not in ("€", "EUR")
    )  # as in 1,850
    return first, any(each != first for each in others) and not is_grouped


def sign_of(unit: str) -> str:
    return _SIGNS.get(unit.upper(), unit)


def typed_key(value: Value) -> str:
    """Equal for equal values."""
    if isinstance(value, Duration):
        factor, unit = _IN_SMALLER_UNIT.get(value.unit, (1, value.unit))
        return str(Duration(value.amount * factor, unit))
    return value.isoformat() if isinstance(value, date) else f"{value.normalize():f}"


def _count(words: str) -> Decimal:
    if figures := re.match(r"\d+(?:\.\d+)?", words):
        return Decimal(figures[0])
    total = 0
    for word in re.findall(r"\w+", words.casefold()):
        total = total * 100 if word == "hundred" else total + _WORTH.get(word, 0)
    return Decimal(total)


def _date(year: str, month: int, day: int) -> Iterator[date]:
    century = 0 if len(year) == 4 else 2000 if int(year) < _PIVOT else 1900
    with suppress(ValueError):
        if len(year) > 1 and 1600 <= century + int(year) < 2200:
            yield date(century + int(year), month, day)


def _dates(text: str) -> Iterator[TypedValue]:
    months = {name[:3]: number for number, name in enumerate(MONTHS, 1)}
    for rule in _NAMED_DATES:
        for found in rule.finditer(text):
            month = (
                int(found["month"])
                if found["month"].isdigit()
                else months.get(found["month"][:3].casefold(), 0)
            )
            for value in _date(found["year"], month, int(_count(found["day"]))):
                yield TypedValue(*found.span(), DATE, {"": value})
    for found in _FIGURES_DATE.finditer(text):
        first, _, second, third = found.groups()
        orders = {"dmy": (third, second, first), "mdy": (third, first, second), "ymd": (first, second, third)}
        readings: dict[str, Value] = {
            order: value
            for order, (year, month, day) in orders.items()
            for value in _date(year, int(month), int(day))
        }
        if readings:
            yield TypedValue(*found.span(), DATE, {"": readings["ymd"]} if len(first) == 4 else readings)


def _durations(text: str) -> Iterator[TypedValue]:
    for found in _DURATION.finditer(text):
        unit = " ".join((found["unit"] or "year").lower().replace("yr", "year").split())
        yield TypedValue(
            *found.span(), DURATION, {"": Duration(_count(found["count"] or found["nth"]), unit)}
        )


def _numbers(text: str) -> Iterator[TypedValue]:
    for found in _NUMBER.finditer(text):
        digits = re.sub(r"[^\d.,]", "", found["digits"])
        # Accountants bracket a loss. In "thirty (30) days" and "clause (2)", brackets are no sign.
        is_loss = found["close"] and (found["before"] or found["after"] or len(digits) > 2)
        sign = -1 if found["minus"] or found["late"] or is_loss else 1
        power = _SCALES.get((found["scale"] or "").casefold(), 0)
        plain = {
            "" if digits.isdigit() else name: Decimal(digits.replace(grouping, "").replace(mark, "."))
            for name, (rule, grouping, mark) in _CONVENTIONS.items()
            if len(digits) <= _MOST_DIGITS and rule.fullmatch(digits)
        }
        start = found.start() + bool(found["open"] and not is_loss)
        end = found.end() - bool(found["close"] and not is_loss)
        unit = found["before"] or found["after"] or ""
        if plain:
            yield TypedValue(
                start, end, NUMBER, {name: sign * 10**power * each for name, each in plain.items()}, unit
            )
        if plain and (power or sign < 0):  # for "five dollars ($5)", and for a column that counts in millions
            yield TypedValue(*found.span("digits"), NUMBER, dict(plain), unit)
    for found in _SPELT_NUMBER.finditer(text):
        yield TypedValue(*found.span(), NUMBER, {"": _count(found[0])})
