"""Raised and lowered text, which may be a footnote's mark, a power, cents or part of a fraction."""

import re
from collections.abc import Iterable
from itertools import groupby

RAISED, LOWERED = 1, -1
_SUPERSCRIPT = str.maketrans("0123456789-−–+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁻⁺")
_SUBSCRIPT = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_NUMBERED_MARK = re.compile(r",?\d{1,3}(?: ?[-–,] ?\d{1,3})*[,)]?")
_LETTERED_MARK = re.compile(r"(?:[a-z]|[ivx]{2,4})(?:, ?[a-z])*\)?")
_SIGN_MARK = re.compile(r"(?:\[[\w ,–-]{1,20}\]|\(\w{1,2}\)|[*†‡§]|[, ](?=.))++")
_PRICE = re.compile(r"[$€£¥₹] ?\d[\d,]*\.?$")
_TAKES_A_POWER = re.compile(
    r"(?:(?<![\w$€£¥₹.,])(?:10|2)|(?<=\d[x×])10|(?<![A-Za-z'’])(?:[cdkKmµ]?m|ft|yd|mi|[A-Za-z])|\d ?in|[-+−]\s?\w\))$"
)
_NUMERATOR, _DENOMINATOR = re.compile(r"\d{1,3}[/⁄]\d{0,3}"), re.compile(r"[/⁄]\d")
_SMALL_NUMBER = re.compile(r"(?<![\d$€£¥₹.,])\d\d?$")
_MOST_NOTES = 40  # few documents number by hand more than these


def joined(pieces: Iterable[tuple[str, int]]) -> str:
    """One line's pieces, each RAISED, LOWERED or 0, as text in which no number has gained or lost a digit.

    >>> [joined([(a, 0), (b, RAISED), (c, 0)]) for a, b, c in [("$500", "1", "."), ("$19", "99", ""), ("4", "1", "/2")]]
    ['$500.', '$19.99', '4 1/2']
    """
    pieces = list(pieces)
    if not any(rise for _, rise in pieces):
        return "".join([text for text, _ in pieces])
    runs = [("".join(text for text, _ in run), rise) for rise, run in groupby(pieces, lambda each: each[1])]
    written = [""]
    for number, (text, rise) in enumerate(runs):
        before, words = "".join(written[-3:])[-20:], text.strip()
        if rise == RAISED and words:
            after = "".join(each[:9] for each, _ in runs[number + 1 : number + 3])
            text = text.replace(words, _raised(before + text[: text.index(words)], words, after))
            if not text and not after[:1].isalnum():
                written[-1] = written[-1].rstrip(" ")
        elif rise == LOWERED and before[-1:].isdigit():
            text = text.translate(_SUBSCRIPT)
        written += [text] * bool(text)
    return "".join(written)


def _raised(before: str, text: str, after: str) -> str:
    follows_digit = before[-1:].isdigit()
    if _NUMERATOR.fullmatch(text) or (
        text.isdigit() and _DENOMINATOR.match(after) and not before[-1:].isalpha()
    ):
        return " " * follows_digit + text
    if not (before + after).strip():  # nothing is lower
        return text
    if re.fullmatch(r"\d\d", text) and _PRICE.search(before):
        is_cents = not 10 <= int(text) < _MOST_NOTES
        if is_cents or follows_digit:
            return "." * follows_digit + text if is_cents else text.translate(_SUPERSCRIPT)
    if re.fullmatch(r"[-−–+]\d+|\d[-−+]", text) or (text.isdigit() and _TAKES_A_POWER.search(before)):
        return text.translate(_SUPERSCRIPT)
    if _NUMBERED_MARK.fullmatch(text):
        starts_a_word = before[-1:].isspace() and before.strip() and after[:1].isalpha()  # as in ¹⁴C
        return (
            text.translate(_SUPERSCRIPT) if starts_a_word else " " * (follows_digit and after[:1].isdigit())
        )
    if _SIGN_MARK.fullmatch(text):
        return ""
    if _LETTERED_MARK.fullmatch(text):
        if text in "adeo" and _SMALL_NUMBER.search(before):  # an ordinal: 2d, 2e, 1o
            return text
        if _TAKES_A_POWER.search(before) and not before[-1].isupper():
            return f"^{text}"
        return text if re.search(r"\b[^\W\d]{1,2}$", before) else ""  # Mr, No
    return "^" * (follows_digit and text[0].isdigit()) + text
