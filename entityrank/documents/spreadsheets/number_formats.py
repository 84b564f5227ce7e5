"""Excel's number formats (ECMA-376, part 1, 18.8.30 and 18.8.31), with English separators and names."""

import operator
import re
from collections.abc import Callable
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache, partial
from math import isfinite
from typing import NamedTuple

BUILT_IN = {
    **{1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00", 48: "##0.0E+0"},
    **{12: "# ?/?", 13: "# ??/??", 17: "mmm-yy", 22: "m/d/yy h:mm", 49: "@"},
    **{18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss.0"},
    **dict.fromkeys((14, 15, 16, *range(27, 32), *range(34, 37), *range(50, 59)), "m/d/yy"),
    **dict.fromkeys((20, 32), "h:mm"),
    **dict.fromkeys((21, 33), "h:mm:ss"),
    **dict.fromkeys((5, 6), "$#,##0;($#,##0)"),
    **dict.fromkeys((7, 8), "$#,##0.00;($#,##0.00)"),
    **dict.fromkeys((37, 38), "#,##0;(#,##0)"),
    **dict.fromkeys((39, 40), "#,##0.00;(#,##0.00)"),
    **{41: "#,##0;(#,##0);-", 42: "$#,##0;$(#,##0);$-"},
    **{43: "#,##0.00;(#,##0.00);-", 44: "$#,##0.00;$(#,##0.00);$-"},
}

_TOKEN = re.compile(
    r"""
    "(?P<quoted>[^"]*)"? | \\(?P<escaped>.) | \[\$(?P<currency>[^]-]*)[^]]*\] | (?P<padding>[_*].)
    | \[(?P<condition>(?:<>|[<>]=?|=)\s*[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*\]
    | (?P<clock>(?:\[s+\]|s+)(?:\.0+)?|\[h+\]|\[m+\]|am/pm|a/p|y+|m+|d+|h+|a{3,4}|e+(?![-+]))
    | (?P<colour>\[[^]]*\]) | (?P<code>general|e[-+]|[0\#?.,%/@;]) | (?P<plain>.)
    """,
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
_COMPARISONS = {
    **{"<>": operator.ne, "<=": operator.le, ">=": operator.ge},
    **{"<": operator.lt, ">": operator.gt, "=": operator.eq},
}
_PLACES = ("0", "#", "?")  # for a digit; without one, only `0` shows anything
_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()  # noqa: SIM905
_UNIT_SECONDS = {"h": 3600, "m": 60, "s": 1}
_DAY_ZERO, _DAYS_TO_1904, _LAST_DAY = date(1899, 12, 30), 1462, 2_958_465
_GENERAL_DIGITS = 10


class _Token(NamedTuple):
    """A `code` such as `0` or `mm`, or else `text` that is shown as it is."""

    code: str
    text: str = ""


_Tokens = list[_Token]
_Writer = Callable[[float], str]


class NumberFormat:
    """Writes values as a cell with this format shows them, but without padding, and with dates in full.

    >>> [NumberFormat(code).number(45355.5) for code in ('[>999]0.0,"K";0', "# ?/?", "ddd m/d/yy h AM/PM")]
    ['45.4K', '45355 1/2', 'Mon 4 March 2024 12 PM']
    """

    def __init__(self, code: str, from_1904: bool = False) -> None:
        sections, conditions = _sections(code)
        self._for_text = None
        if len(sections) > 3 or _Token("@") in sections[-1]:
            self._for_text = sections.pop()
        sections = sections[:3] or [[_Token("general")]]
        usual = [[], [(">=", 0.0)], [(">", 0.0), ("<", 0.0)]][len(sections) - 1]
        tests = dict(enumerate(usual)) | conditions
        self._sections = []
        for number, tokens in enumerate(sections):
            sign, bound = tests.get(number, ("<>", float("nan")))  # the last takes whatever is left
            if number in tests:
                is_for_negatives = (sign == "<" and bound <= 0) or (sign in ("<=", "=") and bound < 0)
            else:
                is_for_negatives = any(each[0] == ">=" and each[1] <= 0 for each in tests.values())
                if any(re.match("y|d|mmm", code) for code, _ in tokens):
                    sign, bound = ">=", 0.0  # no date is negative
            self._sections.append((_COMPARISONS[sign], bound, is_for_negatives, _writer(tokens, from_1904)))

    def number(self, value: float) -> str:
        if isfinite(value):
            for holds, bound, is_for_negatives, write in self._sections:
                if holds(value, bound):
                    text = " ".join(write(abs(value)).split())
                    has_sign = value < 0 and not is_for_negatives and text != " ".join(write(0).split())
                    return f"-{text}" if has_sign else text
        return "-" * (value < 0) + _general(abs(value))

    def text(self, value: str) -> str:
        if self._for_text is None:
            return value
        return "".join(
            value if code in ("@", "general") else text or code for code, text in self._for_text
        ).strip()


@lru_cache(maxsize=1024)
def number_format(code: str, from_1904: bool = False) -> NumberFormat:
    return NumberFormat(code or "General", from_1904)


def serial(written: str, from_1904: bool = False) -> float:
    """Excel's number for a date, a time or both in ISO 8601."""
    day, _, time = written.partition("T") if "T" in written or ":" not in written else ("", "", written)
    parts = re.findall(r"[\d.]+", re.split("[-+Z]", time)[0])
    seconds = sum(float(part) * unit for part, unit in zip(parts, _UNIT_SECONDS.values(), strict=False))
    days = (date.fromisoformat(day) - _DAY_ZERO).days if day else 0
    return (days - _DAYS_TO_1904 if day and from_1904 else days - (1 < days < 61)) + seconds / 86400


def _sections(code: str) -> tuple[list[_Tokens], dict[int, tuple[str, float]]]:
    sections, conditions = [_Tokens()], {}
    for found in _TOKEN.finditer(code[:255]):  # Excel's own limit
        kind = str(found.lastgroup)
        if found[0] == ";":
            sections.append([])
        elif kind == "condition":
            bound = found[kind].lstrip("<=>")
            conditions[len(sections) - 1] = found[kind].removesuffix(bound), float(bound)
        elif kind in ("clock", "code"):
            sections[-1].append(_Token(found[0].lower()))
        elif kind not in ("padding", "colour"):
            sections[-1].append(_Token("", found[kind]))
    return sections, conditions


def _writer(tokens: _Tokens, from_1904: bool) -> _Writer:
    codes = [code for code, _ in tokens]
    if "general" in codes or "@" in codes:
        pieces = [None if code in ("general", "@") else text or code for code, text in tokens]
        if pieces == [None]:
            return _general
        return lambda value: "".join(_general(value) if each is None else each for each in pieces)
    if any(_is_clock(code) for code in codes) and not set(codes) & {"0", "#"}:
        write = partial(_date_and_time, _in_full(_with_minutes(tokens)), from_1904)
        return lru_cache(maxsize=4096)(write)  # a long sheet has few dates
    tokens = [_Token("", each.code) if _is_clock(each.code) else each for each in tokens]
    places = [n for n, code in enumerate(codes) if code in _PLACES]
    if not places:
        return lambda _: _literal(tokens)
    if "/" in codes[places[0] :] and codes[codes.index("/", places[0]) - 1] in _PLACES:
        slash = codes.index("/", places[0])
        if re.match(r"[1-9#?]|0+(?!\d)", _literal(tokens[slash + 1 :]).lstrip()) and "." not in codes:
            return _fraction_writer(tokens[:slash], tokens[slash + 1 :])
    if exponent := next((n for n, code in enumerate(codes) if code in ("e+", "e-")), 0):
        return partial(
            _scientific, _Digits(tokens[:exponent]), codes[exponent], _Digits(tokens[exponent + 1 :])
        )
    digits = _Digits(tokens)
    return lambda value: digits.write(_decimal(value))


def _is_clock(code: str) -> bool:
    return bool(code) and code[0] in "[aymdhse" and code not in ("e+", "e-")


def _literal(tokens: _Tokens) -> str:
    return "".join(text or code for code, text in tokens)


def _decimal(value: float) -> Decimal:
    return Decimal(f"{value:.15g}")  # all that Excel keeps, so 1.005 rounds up


def _rounded(value: Decimal, places: int = 0) -> int:
    return int(value.scaleb(places).to_integral_value(ROUND_HALF_UP))


def _general(value: float) -> str:
    """Ten digits, as in a wide column. Unlike Excel, this keeps every digit of a long number and of its cents."""
    text = f"{value:.15g}"
    if len(text) <= _GENERAL_DIGITS + 1 and "e" not in text:
        return text
    if value >= 1e15 or (value < 1e-4 and float(f"{value:.9f}") != float(text)):
        return f"{value:.6g}".upper()
    return f"{value:.{max(_GENERAL_DIGITS - len(str(int(value))), 2)}f}".rstrip("0").rstrip(".")


class _Digits:
    """A pattern such as `$#,##0.00,"K"` or `000-0000`: places for digits, with text among them."""

    def __init__(self, tokens: _Tokens) -> None:
        codes = [code for code, _ in tokens]
        point = codes.index(".") if "." in codes else len(codes)
        self._power, self._is_grouped = 2 * codes.count("%"), False
        self._whole, self._decimals, previous = _Tokens(), _Tokens(), ""
        for number, token in enumerate(tokens):
            if token.code == "," and previous in _PLACES:
                if number < point and next((each for each in codes[number:] if each != ","), "") in _PLACES:
                    self._is_grouped = True
                else:
                    self._power -= 3
                continue
            previous = "0" if number == point else token.code
            if number != point:
                part = self._whole if number < point else self._decimals
                part.append(token if token.code in _PLACES else _Token("", token.text or token.code))
        self._has_point = point < len(codes)
        self.whole_places = sum(bool(code) for code, _ in self._whole)
        self.places = sum(bool(code) for code, _ in self._decimals)
        if not self.whole_places:
            self._whole.append(_Token("#"))
        self._first = next(n for n, (code, _) in enumerate(self._whole) if code)
        self._before, self._after = (
            _literal(self._whole[: self._first]),
            _literal(self._decimals[self.places :]),
        )
        self._is_usual = bool(  # one run of digits, with no optional ones but those of the thousands
            re.fullmatch(
                r" *#*0\.0* *",
                "".join(code or " " for code, _ in [*self._whole, _Token("."), *self._decimals]),
            )
        )

    def write(self, value: Decimal) -> str:
        whole, decimals = divmod(_rounded(value, self.places + self._power), 10**self.places)
        shown = f"{decimals:0{self.places}}" if self.places else ""
        if self._is_usual:
            digits = f"{whole:,}" if self._is_grouped else str(whole)
            return f"{self._before}{digits}{'.' * self._has_point}{shown}{self._after}"
        rest = iter(shown.rstrip("0"))
        after = [next(rest, "0" * (code == "0")) if code else text for code, text in self._decimals]
        has_decimals = any(each for each, token in zip(after, self._decimals, strict=True) if token.code)
        point = "." * (has_decimals or (self._has_point and not self.places))
        return self._whole_part(list(str(whole or ""))) + point + "".join(after)

    def _whole_part(self, digits: list[str]) -> str:
        """Places are filled from the right, and the first takes all the digits that are left."""
        pieces, count = [], 0
        for number, (code, text) in reversed(list(enumerate(self._whole))):
            pieces.append(text)
            digits = digits or ["0"] * (code == "0")
            while code and digits:
                pieces.append(digits.pop() + "," * (self._is_grouped and count > 0 and count % 3 == 0))
                count += 1
                if number != self._first:
                    break
        return "".join(reversed(pieces))


def _scientific(mantissa: _Digits, mark: str, exponent: _Digits, value: float) -> str:
    number, step = _decimal(value), max(mantissa.whole_places, 1)
    power = (number.adjusted() + (not mantissa.whole_places)) // step * step if value else 0
    if _rounded(number, mantissa.places - power) >= 10 ** (mantissa.whole_places + mantissa.places):
        power += step
    sign = "-" if power < 0 else "+" * (mark == "e+")
    return f"{mantissa.write(number.scaleb(-power))}E{sign}{exponent.write(Decimal(abs(power)))}"


def _fraction_writer(before: _Tokens, after: _Tokens) -> _Writer:
    while before and before[-1].code in _PLACES:
        before = before[:-1]
    whole = _Digits(before) if any(code in _PLACES for code, _ in before) else None
    denominator, unit = re.findall(r"\s*([\d#?]+)(.*)", _literal(after), re.DOTALL)[0]
    fixed = int(denominator) if denominator.isdigit() else 0
    most, scale = 10 ** len(denominator) - 1, 100 ** (before + after).count(_Token("%"))

    def write(value: float) -> str:
        number = _decimal(value) * scale
        if fixed:
            top, bottom = _rounded(number * fixed), fixed
        else:
            top, bottom = _convergent(number, most)
        if whole is None:
            return f"{_literal(before)}{top}/{bottom}{unit}"
        units, top = divmod(top, bottom)
        text = whole.write(Decimal(units))
        return (
            f"{text}{top}/{bottom}{unit}"
            if top
            else text.rstrip(" -") + "0" * (not re.search(r"\d", text)) + unit
        )

    return write


def _convergent(number: Decimal, most: int) -> tuple[int, int]:
    """The last term of a continued fraction whose denominator fits. Excel shows this, even if another is nearer."""
    (rest, divisor), before, fraction = number.as_integer_ratio(), (0, 1), (1, 0)
    while divisor:
        term, rest, divisor = rest // divisor, divisor, rest % divisor
        following = term * fraction[0] + before[0], term * fraction[1] + before[1]
        if following[1] > most:
            break
        before, fraction = fraction, following
    return fraction


def _with_minutes(tokens: _Tokens) -> _Tokens:
    """`m` and `mm` are minutes after hours or before seconds, where they become `n` and `nn`."""
    tokens, places = list(tokens), [n for n, each in enumerate(tokens) if _is_clock(each.code)]
    units = ["", *(tokens[n].code.lstrip("[")[0] for n in places), ""]
    for number, place in enumerate(places):
        if tokens[place].code in ("m", "mm") and (units[number] == "h" or units[number + 2] == "s"):
            tokens[place] = _Token("n" * len(tokens[place].code))
    return tokens


def _in_full(tokens: _Tokens) -> _Tokens:
    """A date as `4 March 2024`, so that day and month cannot be mistaken, unless it has words of its own."""
    places = [n for n, (code, _) in enumerate(tokens) if re.fullmatch("y+|e+|m+|dd?", code)]
    units = {tokens[n].code[0] for n in places}
    if "m" not in units or len(units) < 2:
        return tokens
    between = [tokens[n] for n in range(places[0], places[-1]) if n not in places]
    if any(map(str.isalpha, _literal(between))):
        return tokens
    space = _Token("", " ")
    full = [*[_Token("d"), space] * ("d" in units), _Token("mmmm"), space, _Token("yyyy")]
    after = tokens[places[-1] + 1 :]
    after = [space, *after[1:]] if after[:1] == [_Token("", "T")] else after
    return [*tokens[: places[0]], *full, *after]


def _date_and_time(tokens: _Tokens, from_1904: bool, value: float) -> str:
    if value >= _LAST_DAY - _DAYS_TO_1904 * from_1904 + 1:
        return _general(value)
    codes = [code for code, _ in tokens]
    places = max(len(code.partition(".")[2]) for code in codes)
    seconds, part = divmod(_rounded(_decimal(value) * 86400, places), 10**places)
    days, hour = seconds // 86400, seconds // 3600 % 24
    days += _DAYS_TO_1904 * from_1904
    day = _DAY_ZERO + timedelta(min(max(days, 1) + (days < 60), _LAST_DAY))  # Excel counts a 29 February 1900
    is_by_12 = "am/pm" in codes or "a/p" in codes
    month, weekday = _MONTHS[day.month - 1], _WEEKDAYS[(days - 2) % 7]
    numbers = {
        **{"d": day.day if days else 0, "m": day.month, "y": day.year % 100},
        **{"h": (hour % 12 or 12) if is_by_12 else hour, "n": seconds // 60 % 60, "s": seconds % 60},
    }
    names = {"mmm": month[:3], "mmmmm": month[0], "ddd": weekday[:3], "aaa": weekday[:3]}
    names |= {"am/pm": "PM" if hour > 11 else "AM", "a/p": "P" if hour > 11 else "A"}
    long_names = {"m": month, "d": weekday, "a": weekday, "y": str(day.year)}

    def shown(code: str) -> str:
        code, point, _ = code.partition(".")
        decimals = f".{part:0{places}}" if point else ""
        if code[0] == "[":
            return f"{seconds // _UNIT_SECONDS[code[1]]:0{len(code) - 2}}{decimals}"
        if code in names or code[0] == "e":
            return names.get(code, str(day.year))
        if len(code) > 2 and code[0] in long_names:
            return long_names[code[0]]
        width = 2 if code[0] == "y" else min(len(code), 2)
        return f"{numbers[code[0]]:0{width}}{decimals}"

    return "".join(
        shown(code) if _is_clock(code) or code[:1] == "n" else text or code for code, text in tokens
    )
