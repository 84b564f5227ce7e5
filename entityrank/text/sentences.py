"""Sentences: where a layout's lines begin new ones, and how spaCy is given them, with a stand-in name for a blank."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from entityrank._runtime.jit import kernel
from entityrank.text.arrays import BLANK, MARKER, Ints, Tokens, mix
from entityrank.text.languages import get_language
from entityrank.text.normalization import plain_spelling
from entityrank.text.spacy_pipeline import run_pipeline

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

_BATCH_SENTENCES = 64


class Sentence(NamedTuple):
    """Some tokens, and the text that their offsets point into."""

    text: str
    tokens: Tokens


@kernel
def sentence_key(tokens: Tokens) -> int:
    """Equal for sentences that spaCy would see alike."""
    key = 0
    for token in tokens:
        key = mix(key, 0 if token.traits & (MARKER | BLANK) else token.form)
    return key


def pipe_sentences(
    nlp: "Language", sentences: Mapping[int, Sentence], without: Collection[str] = ()
) -> Iterator[tuple[int, "Doc"]]:
    """Each key with its sentence's `Doc`, shortest first, since spaCy is quickest on batches of one length."""
    from spacy.tokens import Doc

    def as_doc(key: int) -> Doc:
        words = words_for_spacy(nlp, sentences[key])
        starts: Any = np.full(len(words), -1, np.int64)
        starts[0] = 1
        return Doc(nlp.vocab, words=words).from_array(["SENT_START"], starts.view(np.uint64))

    keys = sorted(sentences, key=lambda key: len(sentences[key].tokens))
    yield from zip(keys, run_pipeline(nlp, map(as_doc, keys), without, _BATCH_SENTENCES), strict=True)


def words_for_spacy(nlp: "Language", sentence: Sentence) -> list[str]:
    stand_in = get_language(str(nlp.lang)).stand_in
    return [
        stand_in
        if traits & (MARKER | BLANK)
        else plain_spelling(sentence.text[start:end]).encode(errors="replace").decode()
        for start, end, traits in sentence.tokens[["start", "end", "traits"]].tolist()
    ]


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
