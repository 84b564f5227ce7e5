"""The parser's tags and labels for Chinese, and the punctuation that bounds an answer."""

import re

import numpy as np

from entityrank.text.arrays import Ints, Tokens, spellings
from entityrank.text.grammar import Inventory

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
