"""Dates, times, sums of money and other numbers, found by rule in raw or tokenised text of any case."""

import re
from typing import NamedTuple

from entityrank.data.example import HAN, Span
from entityrank.text.word_lists import DAYS, MONTHS

VALUE_TYPES = ("DATE", "TIME", "MONEY", "PERCENT", "DURATION", "QUANTITY", "CARDINAL", "ORDINAL")


class Mention(NamedTuple):
    """Its characters, and its entity type if that is known."""

    span: Span
    entity_type: str


_COUNTING = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen twenty"
)
_DIGITS_OF = {word: str(number) for number, word in enumerate(_COUNTING.split())}
_TENS = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
_SCALE = "hundred|thousand|million|billion|trillion|dozen"
_HYPHEN = r"(?:\s?[-–]\s?|\s)"
_DIGITS = r"\d++(?:[.,]\d++)*+"
_SPELT = rf"(?:{_TENS})(?:{_HYPHEN}(?:{'|'.join(list(_DIGITS_OF)[1:10])}))?|{'|'.join(_DIGITS_OF)}"
_NUMBER = (
    rf"(?:{_DIGITS}|(?:{_SPELT}|a(?=\s(?:{_SCALE})\b))\b)(?:\s(?:{_SCALE})\b(?:\sand\s(?:{_SPELT})\b)?)*"
    rf"(?:\s\(\s?{_DIGITS}\s?\))?"
)
_MONTH = rf"(?:(?:{'|'.join(sorted(MONTHS))})\b|(?:jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\b\.?)"
_WEEKDAY = rf"(?:{'|'.join(sorted(DAYS))})"
_DAY = r"(?:[12]\d|3[01]|0?[1-9])(?:st|nd|rd|th)?\b(?![.,:]\d)"
_YEAR = r"(?:1\d|20)\d\d\b"
_CODE = "usd|eur|gbp|chf|jpy|cad|aud|inr|cny"
_UNIT = (
    "[kcm]?m|[km]?g|m?l|[kmgt]b|[kmg]hz|[kmg]wh?|mph|ms|lbs?|oz|ft|(?:kilo|centi|milli)?(?:met(?:er|re)|gram|"
    "lit(?:er|re))s?|miles?|feet|foot|inch(?:es)?|yards?|acres?|hectares?|tons?|tonnes?|pounds?|ounces?|"
    "gallons?|degrees?|cups?|tbsp|tsp|t(?:able|ea)spoons?"
)

# A firm value cuts a name short. A loose one gives way to a name that holds it: "Theresa May", "Apollo 11".
_FIRM = {
    "DATE": (
        rf"(?:{_WEEKDAY}\s?,?\s)?(?:{_MONTH}\s{_DAY}|{_DAY}\s(?:(?:day\s)?of\s)?{_MONTH})(?:\s?,?\s{_YEAR})?"
        rf"|{_MONTH}\s{_YEAR}|\d{{4}}-\d\d-\d\d|\d\d?(?P<mark>[/.-])\d\d?(?P=mark){_YEAR}|\d\d?/\d\d?/\d\d"
        rf"|q[1-4]\s{_YEAR}"
    ),
    "TIME": r"\d\d?(?:[:.]\d\d)?\s?(?:[ap]m|[ap]\.m\.?|o'clock)|\d\d?:\d\d(?::\d\d)?",
    "MONEY": (
        rf"(?:(?:us|[ac])?[$£€¥₹]|{_CODE})\s?{_NUMBER}(?:bn|[mkb])?"
        rf"|{_NUMBER}\s?(?:(?:dollar|euro|cent|rupee|franc|peso)s?|yen|yuan|{_CODE}|€)"
    ),
    "PERCENT": rf"{_NUMBER}\s?(?:%|per\s?cent)",
}
_LOOSE = {
    "DURATION": (
        rf"{_NUMBER}{_HYPHEN}(?:(?:business|working|calendar)\s)?"
        "(?:second|minute|hour|day|night|week|month|year|decade)s?"
    ),
    "QUANTITY": rf"{_NUMBER}(?:{_HYPHEN}?(?:square\s)?(?:{_UNIT})|\s?°\s?[cf]?)",
    "DATE": (
        rf"{_WEEKDAY}|{'|'.join(sorted(MONTHS - {'may', 'march'}))}|(?-i:May|March)"
        rf"|(?:(?<=\bin\s)|(?<=\bby\s)|(?<=\blast\s)|(?<=\bsince\s)|(?<=\buntil\s))(?:may|march)"
        rf"|(?:1[1-9]|20)\d\ds?(?![.,]\d)|\d\d?(?:st|nd|rd|th){_HYPHEN}century"
    ),
    "TIME": "noon|midnight",
    "ORDINAL": r"\d+(?:st|nd|rd|th)|first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth",
    "CARDINAL": rf"\+\d[\d -]{{6,16}}\d|v?\d+(?:(?:\s-\s(?=\d\b)|[-–/.,])\d+)+(?!\d|\s(?:{_SCALE}))|{_NUMBER}k?",
}
# Trying every rule at every word is slow, so these say where a value can start.
_OPENING = re.compile(
    rf"(?<![\w.])(?<!\d,)(?:[\d$£€¥₹+]|[vq]\d|(?:us|[ac])\$|a\s(?:{_SCALE})|jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|"
    rf"nov|dec|{_WEEKDAY}|{_CODE}|{_SPELT}|noon|midn|first|second|third|fifth|ninth)",
    re.IGNORECASE,
)
_FIRM_RULES, _LOOSE_RULES = (
    re.compile(
        f"(?:{'|'.join(f'(?P<{entity_type}>{rule})' for entity_type, rule in rules.items())})(?![^\\W{HAN}])",
        re.IGNORECASE,
    )
    for rules in (_FIRM, _LOOSE)
)
_LIST_NUMBER = re.compile(r"^[ \t#(]*(\d\d?(?:[.)]|(?:\.\d\d?)+\.?(?=\s+[A-Z])))\s", re.MULTILINE)
_PARTS = re.compile(r"\d+(?:\.\d+)*|[^\W\d]+|[$£€¥₹%]")


def find_values(text: str) -> tuple[list[Mention], list[Mention]]:
    """The firm values and the loose ones. None overlaps another.

    >>> text = "Pay $1,200 within thirty (30) days of 1 May 2031."
    >>> [(text[slice(*span)], entity_type) for span, entity_type in sum(find_values(text), [])]
    [('$1,200', 'MONEY'), ('1 May 2031', 'DATE'), ('thirty (30) days', 'DURATION')]
    """
    firm: list[Mention] = []
    loose: list[Mention] = []
    numbering, end = {found.start(1) for found in _LIST_NUMBER.finditer(text)}, 0
    for opening in _OPENING.finditer(text):
        if opening.start() < end or opening.start() in numbering:
            continue
        for rules, mentions in ((_FIRM_RULES, firm), (_LOOSE_RULES, loose)):
            if found := rules.match(text, opening.start()):
                mentions.append(Mention(found.span(), found.lastgroup or ""))
                end = found.end()
                break
    return firm, loose


def value_type(name: str) -> str:
    """The type of value that the whole name is, or nothing."""
    found = _FIRM_RULES.fullmatch(name) or _LOOSE_RULES.fullmatch(name)
    return (found and found.lastgroup) or ""


def value_key(name: str) -> tuple[str, ...]:
    """The same for two spellings of a value.

    >>> value_key("five-year") == value_key("5 years"), value_key("May 2nd") == value_key("2 May")
    (True, True)
    """
    plain = re.sub(r"(?<=\d)(?:,(?=\d{3})|st|nd|rd|th)", "", re.sub(r"per\s?cent", "%", name.lower()))
    parts = [
        part[:3] if part in MONTHS else _DIGITS_OF.get(part) or part.removesuffix("s") or part
        for part in _PARTS.findall(plain)
    ]
    return tuple(sorted(parts, key=lambda part: part[0].isdigit()))
