"""Penn Treebank tokens and sentences, and the further conventions of the official CNN and Daily Mail questions."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import compress, count
from typing import NamedTuple

from entityrank.text.normalization import TREEBANK_BRACKETS, typewritten
from entityrank.text.word_lists import word_set

_BRACKETS = {bracket: escape for escape, bracket in TREEBANK_BRACKETS.items()}
PLAIN_FORMS = TREEBANK_BRACKETS | {"``": '"', "''": '"', "`": "'"}

_ABBREVIATIONS = (
    "Mr|Mrs|Ms|Messrs|Dr|Prof|Rev|Hon|St|Mt|Ft|Jr|Sr|Sens?|Reps?|Gov|Gen|Col|Lt|Maj|Capt|Sgt|Cpl|Pfc|Pvt|Spc|"
    "Adm|Cmdr|Brig|Inc|Corp|Co|Ltd|Bros|Ave|Jan|Feb|Aug|Sept|Oct|Nov|Dec|MRS?|DR|ST|Ph\\.D|etc|vs?"
)
_CLITIC = r"(?i:n't|'(?:s|ll|d|m|re|ve))\b"
_TOKEN = re.compile(
    rf"""
      [A-Za-z]+(?=\s)(?<![Cc]annot)(?<![Gg]onna|[Ww]anna)
    | (?:[A-Za-z]\.){{2,}}(?:-\w+)? | (?:{_ABBREVIATIONS}|[A-HJ-Z])\.(?!\.) | No\.(?=\ ?\d)
    | [Cc]an(?=not\b) | (?:[Gg]on|[Ww]an)(?=na\b) | (?<=\w){_CLITIC} | '(?:em|cause|\d0s)\b | '[Tt](?=is\b|was\b)
    | \w(?:(?!{_CLITIC})(?:\w|['&/-](?=\w)|(?<=\d)[.,:](?=\d)|\.(?=(?:com|org|net|gov)\b)))*
    | \.(?:\ ?\.){{2,}} | -{{2,}} | [?!]+ | `` | '' | \S
    """,
    re.VERBOSE,
)
_OPENS = {'"': re.compile(r"[\w$]"), "'": re.compile(r"[^\W\d]\S")}
_SPACED_STOP = re.compile(r" [.,?!](?!\S)|-LRB-|`` ")
_ATTACHED_STOP = re.compile(r"[a-z]{2}[.,?!](?![^\s\"'])")
_STOPS = frozenset((".", "?", "!", "?!", "!?", "??", "!!", "???", "!!!"))
_CLOSERS = frozenset(("''", "'", "-RRB-", "-RSB-", "-RCB-"))


def is_tokenised(text: str) -> bool:
    sample = text[:1000]
    return len(_SPACED_STOP.findall(sample)) > len(_ATTACHED_STOP.findall(sample))


def paragraphs(text: str) -> list[str]:
    """Blank lines part paragraphs; single line breaks may be mere wrapping."""
    return [paragraph for paragraph in re.split(r"\n\s*\n", text) if paragraph.strip()]


def tokenise(text: str) -> list[str]:
    """Split normalised raw text.

    >>> " ".join(tokenise('"Mr. Bo can\\'t (yet)," she said.'))
    "`` Mr. Bo ca n't -LRB- yet -RRB- , '' she said ."
    """
    text = " ".join(text.split())
    words = []
    for found in _TOKEN.finditer(text):
        word = found[0]
        if word in _OPENS:
            follows_word = found.start() > 0 and text[found.start() - 1].isalnum()
            opens = not follows_word and _OPENS[word].match(text, found.end())
            word = ("`" if opens else "'") * (2 if word == '"' else 1)
        elif len(word) > 2 and word[0] in ".-":
            word = "..." if word[0] == "." else "--"
        words.append(_BRACKETS.get(word, word))
    return words


def split_sentences(words: Sequence[str]) -> Iterator[Sequence[str]]:
    """End a sentence at every stop, with the quotes and brackets that close after it."""
    start = 0
    for stop in compress(count(), map(_STOPS.__contains__, words)):
        end = stop + 1
        while end < len(words) and words[end] in _CLOSERS:
            end += 1
        yield words[start:end]
        start = end
    if start < len(words):
        yield words[start:]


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
