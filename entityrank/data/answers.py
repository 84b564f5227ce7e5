"""The one rule for a right answer, and SQuAD's official measures, which keep their own names."""

import re
import string
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from entityrank.data.example import HAN

SPARE_WORDS = 4

# An opening article, quotes, and the commas and full stops that are not a number's decimal mark.
_IDLE = re.compile(r"""^(?:an?|the)\s+(?=\S)|["'`‘’“”;!?]|[.,](?!\d)|(?<=\d),(?=\d{3}\b)""")
_SIGNS = "$€£¥₹₩₽¢"
_WORD = re.compile(rf"[{HAN}%{_SIGNS}]|(?:(?<![\w%])-+)?(?:\d*\.\d+(?:\.\d+)*|\d+|[^\W\d{HAN}]+[+#]*)")
_ACCOUNTING_NEGATIVE = re.compile(rf"^([{_SIGNS}]?) ?\( ?([{_SIGNS}]?) ?([\d.]+ ?%?) ?\)(?! ?\d)")
_SIGN_AFTER_MINUS = re.compile(rf"(?<!\w)-([{_SIGNS}]) ?")
_ZERO_CENTS = re.compile(r"(?<![\d.])(\d+)\.00(?![\d.])")
_SPELLINGS = {
    **dict.fromkeys(("dollar", "dollars", "usd"), "$"),
    **dict.fromkeys(("euro", "euros", "eur"), "€"),
    **{"gbp": "£", "jpy": "¥", "yen": "¥", "inr": "₹", "cents": "¢", "percent": "%", "&": "and"},
}
_ARTICLES = ("a", "an", "the")
# Beside an expected answer, these make it another answer, or one item of a list.
_CHANGES_MEANING = re.compile(r"and|or|nor|not|no|non|never|except|without|minus|negative|[和与及或不]")
_CHANGES_AMOUNT = re.compile(
    r"-?[\d.]+|%|cent|(?:hundred|thousand|[mb]illion|trillion|dozen|lakh|crore)s?|[kmb]|[mbt]n|mm|[百千万亿]"
)
_MONTH = re.compile(r"jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|月")


class _Wording(NamedTuple):
    words: tuple[str, ...]
    currencies: frozenset[str]


def is_right(answer: str, expected: Sequence[str], is_list: bool = False) -> bool:
    """Whether it holds an expected answer, or all of a list, with at most four more words that leave its meaning alone.

    >>> is_right("by Ann Lee.", ["ann lee"]), is_right("$1,850 a month", ["1850"])
    (True, True)
    >>> is_right("$5 million", ["$5"]), is_right("(697)", ["697"]), is_right("Ada", ["Ada", "Bo"], is_list=True)
    (False, False, False)
    """
    wanted = list(map(_wording, expected))
    if is_list:
        return bool(wanted) and _holds(_wording(answer), wanted)
    return any(_holds(_wording(answer), [each]) for each in wanted)


def wants_list(fields: Mapping[str, Any]) -> bool:
    """Whether a question's other fields say that its answers are the items of one list, not alternatives."""
    said = {str(name).strip().lower(): str(value).strip().lower() for name, value in fields.items()}
    return said.get("is_list") in ("true", "yes", "1", "1.0") or said.get("kind") == "list"


def _holds(given: _Wording, items: Sequence[_Wording]) -> bool:
    spare = list(given.words)
    for words in sorted({item.words for item in items}, key=len, reverse=True):
        start = next((at for at in range(len(spare)) if tuple(spare[at : at + len(words)]) == words), None)
        if start is None:
            return False
        spare[start : start + len(words)] = [""]
    joiners = ("", "and", "or", "和", "与", "及") if len(items) > 1 else ("",)
    spare = [word for word in spare if word not in joiners]
    currencies = frozenset().union(*(item.currencies for item in items))
    if currencies and (given.currencies != currencies if given.currencies else spare):
        return False  # `5 days` is not `$5`, though a bare `5` may be
    if len(spare) > SPARE_WORDS or any(map(_CHANGES_MEANING.fullmatch, spare)):
        return False
    has_number = any(word[-1].isdigit() for item in items for word in item.words)
    is_fuller_date = any(map(_MONTH.match, given.words)) and not currencies
    return not has_number or is_fuller_date or not any(map(_CHANGES_AMOUNT.fullmatch, spare))


@lru_cache(maxsize=65536)
def _wording(text: str) -> _Wording:
    """Without case, articles and punctuation, but with signs and decimals. An amount in brackets is negative."""
    key = answer_key(text).replace("−", "-").replace("–", "-").replace("&", " and ").replace("per cent", "%")
    key = _ZERO_CENTS.sub(r"\1", _SIGN_AFTER_MINUS.sub(r"\1-", _ACCOUNTING_NEGATIVE.sub(r"\1\2-\3", key)))
    words = [_SPELLINGS.get(word, word) for word in _WORD.findall(key)]
    rest = [word for word in words if word not in _SIGNS] or words
    content = [word for word in rest if word not in _ARTICLES] or rest or [text]
    return _Wording(tuple(content), frozenset(words) - frozenset(rest))


def answer_key(answer: str) -> str:
    """Equal for two spellings of one answer. It keeps signs, decimals and symbols.

    >>> [answer_key(each) for each in ("The U.S. Navy", "$2.5", "-1,200%", "C++", "Vitamin A")]
    ['us navy', '$2.5', '-1200%', 'c++', 'vitamin a']
    """
    return " ".join(_IDLE.sub("", answer.lower()).split()) or answer


_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
# CMRC 2018 ignores these too. SQuAD does not ignore the last few, so they go only from Chinese.
_NO_CHINESE_PUNCTUATION = str.maketrans("", "", "，。：？！；《》、「」（）－～『』“”’…·")
_CHINESE = re.compile(f"[{HAN}\u3001-\u300f\uff01-\uff5e]")
_ARTICLE = re.compile(rf"\b({'|'.join(_ARTICLES)})\b")


@lru_cache(maxsize=65536)
def normalize_answer(answer: str) -> str:
    """An answer as SQuAD, MRQA and ReCoRD compare it: without case, ASCII punctuation or English articles.

    >>> normalize_answer("The U.S.  Navy")
    'us navy'
    >>> normalize_answer("《红楼梦》。")
    '红楼梦'
    """
    if _CHINESE.search(answer):
        answer = answer.translate(_NO_CHINESE_PUNCTUATION)
    return " ".join(_ARTICLE.sub(" ", answer.lower().translate(_NO_PUNCTUATION)).split())


def exact_match(answer: str, expected: Sequence[str]) -> bool:
    """SQuAD's, which takes `$25` for `$2.5`."""
    return normalize_answer(answer) in map(normalize_answer, expected)


def word_f1(predicted: str, gold: str) -> float:
    """SQuAD's overlap of two answers' words."""
    found, wanted = Counter(normalize_answer(predicted).split()), Counter(normalize_answer(gold).split())
    shared = (found & wanted).total()
    return 2 * shared / (found.total() + wanted.total()) if shared else 0.0
