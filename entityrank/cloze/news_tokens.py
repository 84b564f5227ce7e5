"""The token conventions of the official CNN and Daily Mail questions."""

import re
from functools import lru_cache
from typing import NamedTuple

from entityrank.candidates.name_words import word_set
from entityrank.cloze.tokens import PLAIN_FORMS, paragraphs, split_sentences, tokenise
from entityrank.text.normalizing import typewritten

_BOUND_PREFIXES = word_set(
    "anti co counter cross de e ex extra inter micro mid mini multi neo non post pre pro re semi sub super "
    "u ultra un vice x"
)
_LOST_POUND = re.compile(r"(?<!\S)# (?=\d)")  # the Treebank tokeniser writes £ as #


class NewsText(NamedTuple):
    words: list[str]
    sentence_starts: list[int]


def news_text(text: str, tokenised: bool) -> NewsText:
    """Cased tokens with plain quotes and brackets, and most hyphens split off.

    >>> " ".join(news_text("Her co-star (a well-known face) left.", False).words)
    'Her co-star ( a well - known face ) left .'
    """
    words: list[str] = []
    starts = []
    if tokenised and "#" in text:
        text = _LOST_POUND.sub("£ ", text)
    for paragraph in paragraphs(typewritten(text)):
        tokens = paragraph.split() if tokenised else tokenise(paragraph)
        for sentence in split_sentences(tokens):
            starts.append(len(words))
            for token in sentence:
                if token.isalnum():
                    words.append(token)
                else:
                    words += _pieces(token)
            # The Treebank tokeniser adds a stop after an abbreviation that ends a sentence.
            if words[-1] == "." and len(words) > 1 and words[-2][-1] == "." and words[-2][0].isalpha():
                words.pop()
    return NewsText(words, starts)


@lru_cache(maxsize=1 << 14)
def _pieces(token: str) -> tuple[str, ...]:
    if token in PLAIN_FORMS:
        return (PLAIN_FORMS[token],)
    if token[0] in "@#'" and token[1:2].isalnum() and (token[0] != "'" or token[1].isdigit()):
        return (token[0], *_pieces(token[1:]))
    pieces: list[str] = []
    for piece in filter(None, re.split(r"((?<=[\w.])-(?=\w)|(?<=[^\W\d])/(?=\w)|[*!?])", token)):
        last = pieces[-1].lower() if pieces else ""
        if (last.endswith("-") and last != "-") or (piece == "-" and last in _BOUND_PREFIXES):
            pieces[-1] += piece
        else:
            pieces.append(piece)
    return tuple(pieces)
