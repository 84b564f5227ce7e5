"""Undo what fitting text to a width did to it: wrapped lines and broken words."""

import re
from collections import Counter
from collections.abc import Callable

BULLET = r"[-−*+•◦▪■●○‣·–—§\uf0a7\uf0b7\uf0d8\uf0fc]"
NUMBERING = r"\(?(?:\d{1,3}|[a-zA-Z]|[ivx]{1,5})[.)]|\d{1,2}(?:\.\d{1,2})+\.?(?=\s+[A-Z]|$)|\[\d{1,3}\]"
ITEM = re.compile(rf"(?:{BULLET}|{NUMBERING})(?:\s|$)")
LABEL = re.compile(r"[A-Z][\w /#.()'-]{0,30}:(?:\s|$)")
SENTENCE_END = re.compile(r"""[.?!:。？！]["'”’)\]]*$""")
PAGE_NUMBER = r"(?i:(?:page )?\d{1,3}(?: ?(?:of|/) ?\d{1,3})?|[-–—] ?\d{1,3} ?[-–—])"
BROKEN_WORD = re.compile(r"(?<!\w)(\w++)([-\xad])[ \t]*(?:\f\n?|\n)[ \t]*(?!(?:and|or|to)\s)(\w+)")
_HAN = "\u3400-\u9fff，、。"
HAN_BREAK = re.compile(rf"(?<=[{_HAN}])\n(?=[{_HAN}])")  # stands for no space
_UNFINISHED = re.compile(
    r"(?:[,，、]|\w-|\b(?:an?|the|of|to|in|on|at|by|for|from|with|(?<![;,] )(?:and|or)|is|was|that))$"
)
_FIRST_HALVES = re.compile(
    r"(twen|thir|for|fif|six|seven|eigh|nine)ty|one|two|three|four|five|six|seven|eight|nine|self|well|non|half"
    r"|full|long|short|high|low|cross|third|vice|all|ill|off|so|e"
)
_SECOND_HALVES = re.compile(
    r"based|related|owned|known|made|term|year|month|day|old|free|wide|scale|level|party|making|up|off|specific"
)


def is_unfinished(line: str) -> bool:
    """Whether no sentence, heading or item could end so."""
    return _UNFINISHED.search(line[-6:]) is not None


def stops_mid_sentence(line: str, following: str) -> bool:
    goes_on = following[0].islower() or HAN_BREAK.search(f"{line[-1]}\n{following[0]}")
    return is_unfinished(line) or bool(goes_on and not SENTENCE_END.search(line[-4:]))


def first_word(line: str) -> str:
    """What would have to fit on the line before."""
    return line[0] if re.match(f"[{_HAN}]", line) else line.split(None, 1)[0]


def runs_on(line: str, following: str, is_full: bool) -> bool:
    """Whether `following` continues `line`, which `is_full` if the next word would not have fitted on it."""
    if re.match(rf"{BULLET}\s", following):
        return False
    if ITEM.match(following) or LABEL.match(following):
        return (is_full and is_unfinished(line)) or bool(ITEM.fullmatch(line) and not ITEM.match(following))
    is_long = len(line) > 30 or is_unfinished(line) or (line[0].isupper() and len(following) > 30)
    return (
        is_full
        or bool(ITEM.fullmatch(line))
        or (is_long and stops_mid_sentence(line, following) and " " in line + following)
    )


def word_mender(text: str) -> Callable[[re.Match[str]], str]:
    """A function that mends a match of BROKEN_WORD, by how `text` spells its words within lines.

    >>> text = "It holds twenty-\\nfour con-\\ntainers."
    >>> BROKEN_WORD.sub(word_mender(text), text)
    'It holds twenty-four containers.'
    """
    text = text.lower()
    whole = BROKEN_WORD.sub(" ", text)
    words, compounds = set(re.findall(r"\w+", whole)), Counter(re.findall(r"\b(?=(\w++)-(\w+))", whole))
    breaks = [(first, second) for first, _, second in BROKEN_WORD.findall(text)]
    # Word processors break a line only at a hyphen that was there.
    hyphenates = any(first + second in words for first, second in breaks) or compounds.keys().isdisjoint(
        breaks
    )

    def is_compound(first: str, second: str) -> bool:
        if (first, second) in compounds or first + second in words:
            return (first, second) in compounds
        are_words = first in words and second in words and min(len(first), len(second)) > 2
        is_usual = _FIRST_HALVES.fullmatch(first) and (len(second) > 3 or first.endswith("ty"))
        return not hyphenates or are_words or bool(is_usual or _SECOND_HALVES.fullmatch(second))

    def mended(found: re.Match[str]) -> str:
        first, hyphen, second = found.group(1, 2, 3)
        could_be_one = (first + second).isalpha() and (second.islower() or (first + second).isupper())
        is_one = hyphen != "-" or (could_be_one and not is_compound(first.lower(), second.lower()))
        return first + second if is_one else f"{first}-{second}"

    return mended
