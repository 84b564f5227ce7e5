"""The numbers of lists and clauses, which a document leaves to the program that shows it."""

_ROMAN = dict(
    zip(
        ("m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i"),
        (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1),
        strict=True,
    )
)
_MOST_IN_LETTERS = 3999
_CHINESE_DIGITS = "零一二三四五六七八九"
_WORDS = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen".split()  # noqa: SIM905


def numeral(number: int, like: str) -> str:
    """`like` is how the list writes the number one. Letters go on as in a word processor: z, aa, bb.

    >>> [numeral(14, like) for like in ("1", "a", "I", "1st", "一", "")], numeral(2, "01"), numeral(28, "A")
    (['14', 'n', 'XIV', '14th', '十四', ''], '02', 'BB')
    """
    if like in ("", "01"):
        return like and f"{number:02}"
    if like in ("a", "A", "i", "I") and 0 < number <= _MOST_IN_LETTERS:
        laps, letter = divmod(number - 1, 26)
        text = _roman(number) if like in "iI" else chr(ord("a") + letter) * (laps + 1)
        return text.upper() if like.isupper() else text
    if like == "1st":
        ending = {1: "st", 2: "nd", 3: "rd"}.get(number % 10 if number % 100 // 10 != 1 else 0, "th")
        return f"{number}{ending}"
    if like == "One" and 0 < number <= len(_WORDS):
        return _WORDS[number - 1].capitalize()
    if like == "一" and 0 < number < 100:
        tens, units = divmod(number, 10)
        return _CHINESE_DIGITS[tens] * (tens > 1) + "十" * bool(tens) + _CHINESE_DIGITS[units] * bool(units)
    return str(number)


def _roman(number: int) -> str:
    text = ""
    for letters, value in _ROMAN.items():
        times, number = divmod(number, value)
        text += letters * times
    return text
