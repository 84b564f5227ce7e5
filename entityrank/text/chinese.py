"""Chinese: the parser's tags and labels, the punctuation that bounds an answer, and what a question asks."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from entityrank.data.example import Span, find_blanks
from entityrank.text.arrays import PUNCTUATION, Ints, Tokens, spellings
from entityrank.text.grammar import Inventory
from entityrank.text.tokens import tokenize_phrase

# Those of the Penn Chinese Treebank. Kindred entries stand together, for the trees.
TAGS = Inventory(
    "NR NN NT FW URL CD OD M JJ VA VV VE VC AD P BA LB SB LC DT PN CC CS DEC DEG DEV DER AS MSP SP ETC PU"
)
LABELS = Inventory(
    "nsubj nsubjpass nmod:topic dobj nmod:prep nmod:range nmod:tmod conj appos dep compound:nn name nmod:assmod "
    "nmod nummod mark:clf amod acl det advmod advcl:loc ccomp xcomp ROOT cop case mark cc etc punct"
)
_MARKS = {
    "period": "[。！？!?]+",
    "semicolon": "[；;]",
    "comma": "[，,]",
    "colon": "[：:]",
    "pause": "、",
    "conjunction": "和|及|以及|与|與|或|跟|或者",
    "opening_bracket": r"[（(\[]",
    "closing_bracket": r"[）)\]]",
    "opening_quote": "[《「『“〈‘【]",
    "closing_quote": "[》」』”〉’】]",
    "year": r"\d{3,4}年",
    "date": r"[\d一二三四五六七八九十]+[月日号]",
    "number": r".*\d.*",
    "numeral": "第?[一二两三四五六七八九十百千万亿]+",
    "latin": ".*[A-Za-z].*",
    "other_punctuation": r"\W+",
}
MARKS = {name: number for number, name in enumerate(_MARKS, 1)}
_MARK = re.compile("|".join(f"({rule})" for rule in _MARKS.values()))


def marks_of(text: str, tokens: Tokens) -> Ints:
    """Each token's number in `MARKS`, or 0."""
    found = map(_MARK.fullmatch, spellings(text, tokens))
    return np.array([each.lastindex if each else 0 for each in found], np.int64)


def ends_clause(marks: Ints) -> np.ndarray:
    return (marks > 0) & (marks <= MARKS["colon"])


def nesting(marks: Ints) -> Ints:
    """1 at an opening bracket or quote, and -1 at a closing one."""
    steps = np.zeros(len(MARKS) + 1, np.int64)
    steps[[MARKS["opening_bracket"], MARKS["opening_quote"]]] = 1
    steps[[MARKS["closing_bracket"], MARKS["closing_quote"]]] = -1
    return steps[marks]


# The first that matches wins. Traditional forms stand beside the simplified.
FORMS = {
    "why": "[为為][什甚]?[么麽麼何啥]",  # unless it ends the question, where it means "is what"
    "when": "(?:[什甚][么麽麼]|啥)[时時][候间間期]|何[时時年]|[哪那]一?[年天](?!龄)|[几幾][月号號点點]",
    "where": "[什甚][么麽麼](?:地[方点點区區]|位置)|哪[里裡儿兒]|何[地处處]|(?<=[在于於自到])哪(?!\\w)",
    "who": "[谁誰]|何人|哪一?位|[什甚][么麽麼]人(?!\\w)",
    "which_ones": "哪[些几幾两兩二三四五][个個种種]?|那些",
    "which": "哪一?[个個种種家部所座支首条條项項款类類场場]?",
    "how_many": "多少|[几幾](?![乎何])",
    "how_much": "多[长長大久高远遠重深宽寬快厚]",
    "how": "怎[么麽麼]?[样樣]的?|怎[么麽麼]|如何|[什甚][么麽麼][样樣]子?的?",
    "what": "[什甚][么麽麼]|啥|(?<![任几幾])何[种種]?",
    "whether": "是否|是不是|有没有|[吗嗎]",
}
_RULES = [re.compile(rule + "(?=\\w{2})" * (form == "why")) for form, rule in FORMS.items()]
_REASON = re.compile("原因|因[为為]|目的|由来|理由")
_LIGHT = re.compile("[的是为為了有在于於个個呢叫做都又还還]+|主要|分[别別]|一般|具体|大[约約]")
_CLOSING = re.compile(r"[呢啊呀]?\W*$")


class ChineseQuestion(NamedTuple):
    """Spans of `text`. `focus` names the kind of thing wanted; the words beside the `gap` may be empty."""

    text: str
    tokens: Tokens
    form: int  # from 1 in the order of FORMS; 0 for none
    gap: Span
    focus: Span
    before: Span
    after: Span
    predicate: Span  # the last word of substance but the focus

    def word(self, name: str) -> str:
        return self.text[slice(*getattr(self, name))]


@lru_cache(maxsize=1024)
def analyze_question(question: str, tokenized: bool, language: str) -> ChineseQuestion:
    """
    >>> asked = analyze_question("小林 毕业 于 哪个 大学 ？", True, "zh")
    >>> [asked.word(name) for name in ("gap", "focus", "before", "predicate")]
    ['哪个', '大学', '于', '毕业']
    """
    text = _CLOSING.sub("", question) or question
    form, gap = 0, next(iter(find_blanks(question)), (len(text), len(text)))
    if not find_blanks(question):
        found = ((number, rule.search(text)) for number, rule in enumerate(_RULES, 1))
        form, gap = next(((number, match.span()) for number, match in found if match), (form, gap))
    text = text.ljust(gap[1])
    tokens = tokenize_phrase(text, tokenized, language, gap)
    words = tokens[(tokens["traits"] & PUNCTUATION == 0) & (tokens["start"] != gap[0])][
        ["start", "end"]
    ].tolist()
    left, right = (
        [each for each in words[::-1] if each[0] < gap[0]],
        [each for each in words if each[0] >= gap[1]],
    )

    def weighty(spans: list[Span]) -> list[Span]:
        return [*(each for each in spans if not _LIGHT.fullmatch(text, *each)), (0, 0), (0, 0)]

    names_kind = right and not _LIGHT.fullmatch(text, *right[0])
    focus = right[0] if names_kind else weighty(right[::-1] + left)[0]
    predicate = next(each for each in weighty(right[::-1] + left) if each != focus or each == (0, 0))
    if _REASON.search(text) and list(FORMS)[form - 1] == "what":
        form = 1
    return ChineseQuestion(
        text, tokens, form, gap, focus, next(iter(left), (0, 0)), next(iter(right), (0, 0)), predicate
    )


def characters(text: str) -> np.ndarray:
    """Code points, with Latin capitals as small letters."""
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32).astype(np.int64)
    return np.where((codes >= ord("A")) & (codes <= ord("Z")), codes + 32, codes)
