"""Tell the line breaks of lists, headings and tables from those of wrapped prose."""

import re

import numpy as np

from entityrank.text.arrays import Ints, Tokens

_LINE = re.compile(r"\S.*")
_ITEM = re.compile(r"[-*+•–#>|]+\s|\(?\w{1,2}[.)]\s|\d+(?:\.\d+)+\.?\s+[A-Z]|\[|[A-Z][\w ]{0,25}:\s")
_WRAPPED_WIDTHS = range(50, 121)


def line_starts(text: str) -> list[int]:
    """The character offsets of the lines that do not continue the line before.

    >>> line_starts("Present:\\n- Ada\\n- Bo")
    [0, 9, 15]
    """
    starts, end, previous = [], 0, ""
    for line in _LINE.finditer(text):
        is_wrapped = len(previous) in _WRAPPED_WIDTHS and not previous.startswith(("#", "|"))
        runs_on = is_wrapped or (line[0][0].islower() and previous[-1:].isalpha() and len(previous) > 30)
        if not runs_on or text.count("\n", end, line.start()) > 1 or _ITEM.match(line[0]):
            starts.append(line.start())
        end, previous = line.end(), line[0].rstrip()
    return starts


def sentence_openers(text: str, tokens: Tokens) -> Ints:
    """The numbers of the tokens that open a sentence or such a line."""
    lines = np.searchsorted(tokens["end"], line_starts(text), "right")
    sentences = np.flatnonzero(np.diff(tokens["sentence"], prepend=-1))
    return np.union1d(sentences, lines[lines < len(tokens)]).astype(np.int64)
