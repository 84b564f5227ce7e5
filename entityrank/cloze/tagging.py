"""spaCy's recogniser and tagger, run on tokens that are already split."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from entityrank.cloze.tokens import BRACKETS
from entityrank.errors import InputError
from entityrank.text.entities import TokenSpan
from entityrank.text.pipeline import load_pipeline

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

_UNUSED = ("parser", "senter", "lemmatizer", "attribute_ruler")
_NUMERIC_LABELS = frozenset(("DATE", "TIME", "PERCENT", "MONEY", "QUANTITY", "ORDINAL", "CARDINAL"))
_PLAIN = {escape: bracket for bracket, escape in BRACKETS.items()} | {"``": '"', "''": '"', "`": "'"}


def recognise_names(pipeline: str, words: Sequence[str], sentence_starts: Sequence[int]) -> list[TokenSpan]:
    """The spans of names, without dates and numbers, leading articles or possessive endings."""
    nlp = _load(pipeline, "ner")
    spans = []
    for found in nlp(_document(nlp, words, sentence_starts)).ents:
        start = found.start + (words[found.start] == "the")
        end = found.end - (words[found.end - 1] in ("'s", "'"))
        if found.label_ not in _NUMERIC_LABELS and start < end:
            spans.append((start, end))
    return spans


def _load(pipeline: str, component: str) -> "Language":
    nlp = load_pipeline(pipeline, (*_UNUSED, "tagger" if component == "ner" else "ner"))
    if component not in nlp.pipe_names:
        raise InputError(
            f"the spaCy pipeline {pipeline} has no {component!r}; choose another with --pipeline"
        )
    return nlp


def _document(nlp: "Language", words: Sequence[str], sentence_starts: Sequence[int]) -> "Doc":
    from spacy.tokens import Doc

    starts = {0, *sentence_starts}
    plain = [_PLAIN.get(word, word) for word in words]
    return Doc(nlp.vocab, plain, sent_starts=[at in starts for at in range(len(words))])
