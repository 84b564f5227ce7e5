"""How a user writes a field's values, learnt from their cells beside the documents' own words."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from entityrank.candidates.field_text import COMPANY_WORDS, SHORT_FORMS, letters_and_digits
from entityrank.text.typed_values import (
    DATE,
    MONTHS,
    NUMBER,
    TypedValue,
    Value,
    parse_typed,
    reading,
    sign_of,
    typed_key,
)

_MOST_COMPARED = 60
_MOST_DISSENT = 0.15  # of the rows that decide a convention
_DATE_FORMS = (
    "yyyy-mm-dd",
    *(
        mark.join(parts)
        for mark in "/.-"
        for year in ("yyyy", "yy")
        for parts in (
            ("dd", "mm", year),
            ("mm", "dd", year),
            ("d", "m", year),
            ("m", "d", year),
            (year, "mm", "dd"),
        )
    ),
    *("d mmmm yyyy", "mmmm d, yyyy", "d mmm yyyy", "mmm d, yyyy", "dd mmm yyyy", "d-mmm-yy", "dd-mmm-yyyy"),
)
_ABBREVIATION = re.compile(rf"(?:\b(?:{'|'.join(COMPANY_WORDS[:4])}|jr|sr)|\.\w)$", re.IGNORECASE)
_EDITS: dict[str, Callable[[str], str]] = {
    "title case": lambda text: text.title() if text.isupper() else text,
    "commas for line breaks": lambda text: re.sub(r",?\s*\n\s*", ", ", text),
    "no commas": lambda text: re.sub(r",(?=\s)", "", text),
    "short forms": lambda text: re.sub(
        rf"(?i)\b({'|'.join(SHORT_FORMS)})$", lambda found: f"{SHORT_FORMS[found[0].lower()].title()}.", text
    ),
    "and": lambda text: text.replace(" & ", " and "),
    "no last stop": lambda text: text.removesuffix("."),
    "upper case": str.upper,
    "lower case": str.lower,
}


class Pair(NamedTuple):
    """What the user `gave`, and what the document `says`, with the `typed` value of that in a typed field."""

    gave: str
    says: str
    typed: TypedValue | None = None


class Written(NamedTuple):
    """`is_ambiguous` if the filled rows do not tell how to read it, as with 03/04/2020."""

    text: str
    value: Value | None = None
    unit: str = ""
    is_ambiguous: bool = False


@dataclass(frozen=True)
class ValueForm:
    """`pattern` is the user's form of a typed value, in a spreadsheet's notation; without one, they copy the text.

    `convention` is how the documents write dates or numbers, `edits` are what the user does to a text, and
    `spellings` has their own for the values that they have given, by the documents' letters and digits.

    >>> form = ValueForm.fit("date", [Pair("18/04/2001", "April 18, 2001", parse_typed("April 18, 2001"))])
    >>> form.written("2 May 2020", parse_typed("2 May 2020")).text
    '02/05/2020'
    """

    pattern: str = ""
    convention: str = ""
    edits: Sequence[str] = ()
    spellings: dict[str, str] = field(default_factory=dict)

    @classmethod
    def fit(cls, kind: str, pairs: Sequence[Pair]) -> "ValueForm":
        def likeness(form: ValueForm) -> float:
            return sum(
                _likeness(form.written(says, typed).text, gave)
                for gave, says, typed in pairs[-_MOST_COMPARED:]
            )

        if kind:
            convention, patterns = _convention(pairs), _DATE_FORMS if kind == DATE else ["0 units"]
            patterns = _number_patterns(pairs) if kind == NUMBER else patterns
            return max((cls(pattern, convention) for pattern in (*patterns, "")), key=likeness)
        form = cls()
        for edit in _EDITS:
            form = max(form, cls(edits=(*form.edits, edit)), key=likeness)
        given = Counter((letters_and_digits(says), gave) for gave, says, _ in pairs)
        return replace(form, spellings=dict(sorted(given, key=given.__getitem__)))

    def written(self, says: str, typed: TypedValue | None) -> Written:
        if typed is None:
            for edit in self.edits:
                says = _EDITS[edit](says)
            return Written(
                (self.spellings and self.spellings.get(letters_and_digits(says))) or " ".join(says.split())
            )
        value, is_ambiguous = reading(typed, self.convention)
        if is_ambiguous or not self.pattern:
            return Written(" ".join(says.split()), value, typed.unit, is_ambiguous)
        if isinstance(value, date):
            return Written(_date_text(value, self.pattern), value)
        if isinstance(value, Decimal):
            return _number_text(value, typed.unit, self.pattern)
        return Written(str(value), value)


def with_own_marks(text: str, start: int, end: int) -> tuple[int, int]:
    """A run of words, widened by its sign, its other bracket, and the stop of an abbreviation.

    >>> text = "Call +44 20 7946 (home), or Acme Inc. today."
    >>> text[slice(*with_own_marks(text, 6, 22))], text[slice(*with_own_marks(text, 28, 36))]
    ('+44 20 7946 (home)', 'Acme Inc.')
    """
    words, before, after = text[start:end], text[max(start - 2, 0) : start], text[end : end + 1]
    opened = words.count("(") - words.count(")")
    start -= bool(re.search(r"[$£€¥₹#@]$|(?<!\w)[+−-]$" if words[0].isdigit() else "[#@]$", before))
    start -= before.endswith("(") and opened < 0
    end += (
        (after == ")" and opened > 0)
        or after in ("%", "+", "#")
        or (after == "." and bool(_ABBREVIATION.search(words)))
    )
    return start, end


@lru_cache(maxsize=4096)
def _likeness(one: str, other: str) -> float:
    return one == other or (Counter(one) & Counter(other)).total() / (len(one) + len(other))


def _convention(pairs: Sequence[Pair]) -> str:
    """The one that reads the documents as the user did, if the rows that allow only one mostly agree."""
    votes = Counter[str]()
    for gave, _, typed in pairs:
        if typed and (meant := parse_typed(gave)):
            fitting = [
                name for name, value in typed.readings.items() if name and typed_key(value) in meant.keys
            ]
            fitting = [name for name in fitting if name != "ymd"] or fitting
            votes.update(fitting if len(fitting) == 1 else ())
    return next((name for name, count in votes.items() if count >= (1 - _MOST_DISSENT) * votes.total()), "")


def _date_text(value: date, pattern: str) -> str:
    month = MONTHS[value.month - 1].title()
    parts = {"yyyy": value.year, "yy": f"{value:%y}", "mmmm": month, "mmm": month[:3], "mm": f"{value:%m}"}
    parts |= {"m": value.month, "dd": f"{value:%d}", "d": value.day}
    return re.sub("y+|m+|d+", lambda found: str(parts[found[0]]), pattern)


def _number_patterns(pairs: Sequence[Pair]) -> list[str]:
    """The user's own, with 0 for each figure that is always written, and their usual unit in its place."""
    units = Counter(
        re.sub(r"[-(]?\d[\d.,'\s]*\d\)?|-?\d", "{}", gave.lstrip("-"))
        for gave, _, _ in pairs
        if (typed := parse_typed(gave)) and typed.unit
    )
    frames = ["{}", *(frame for frame, _ in units.most_common(1) if _is_unit(frame.replace("{}", "1")))]
    figures = ("0.##", "0.00", "#,##0.##", "#,##0.00", "0,##", "0,00", "#.##0,##", "#.##0,00", "# ##0,00")
    return [frame.replace("{}", each) for frame in frames for each in figures]


def _is_unit(one: str) -> bool:
    typed = parse_typed(one)
    return typed is not None and typed.keys == {"1"}


def _number_text(value: Decimal, unit: str, pattern: str) -> Written:
    parts = re.fullmatch(r"(.*?)(?:#(.)##)?0([.,])(##|00)(.*)", pattern)
    assert parts
    before, grouping, mark, decimals, after = parts.groups("")
    if own := (before + after).strip():
        unit = own if not unit or sign_of(unit) == sign_of(own) else sign_of(unit)
        before, after = before.replace(own, unit), after.replace(own, unit)
    places = -min(int(value.normalize().as_tuple().exponent), 0)
    places = max(places, 2) if decimals == "00" or (own and own != "%" and places) else places
    figures = f"{abs(value):,.{places}f}".translate(str.maketrans({",": grouping, ".": mark}))
    return Written(f"{'-' * (value < 0)}{before}{figures}{after}", value, unit if own else "")
