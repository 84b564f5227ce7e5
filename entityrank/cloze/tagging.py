"""spaCy's recogniser and tagger, run on tokens that are already split."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from entityrank.candidates.names import TokenSpan
from entityrank.cloze.tokens import PLAIN_FORMS
from entityrank.cloze.word_classes import LOWER_CASE_ENTITIES, Classes, WordRules, is_date
from entityrank.errors import InputError
from entityrank.text.spacy_pipeline import load_pipeline, run_pipeline

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

_UNUSED = ("parser", "senter", "lemmatizer", "attribute_ruler")
_BATCH = 256
_NUMERIC_LABELS = frozenset(("DATE", "TIME", "PERCENT", "MONEY", "QUANTITY", "ORDINAL", "CARDINAL"))


def recognise_names(pipeline: str, words: Sequence[str], sentence_starts: Sequence[int]) -> list[TokenSpan]:
    """The spans of names, without dates and numbers, leading articles or possessive endings."""
    nlp = _load(pipeline, "ner")
    spans = []
    (document,) = run_pipeline(nlp, [_document(nlp, words, sentence_starts)], (*_UNUSED, "tagger"), 1)
    for found in document.ents:
        start = found.start + (words[found.start] == "the")
        end = found.end - (words[found.end - 1] in ("'s", "'"))
        if found.label_ not in _NUMERIC_LABELS and start < end:
            spans.append((start, end))
    return spans


def tag_classes(pipeline: str, sentences: Sequence[Sequence[str]], rules: WordRules) -> Iterator[Classes]:
    """Each sentence's entities and common nouns. Tagged one by one, no sentence can sway another."""
    nlp = _load(pipeline, "ner", "tagger")
    documents = run_pipeline(nlp, (_document(nlp, words, ()) for words in sentences), _UNUSED, _BATCH)
    for words, document in zip(sentences, documents, strict=True):
        found = Classes({}, {}, {})
        name_ends = {name.end - 1 for name in document.ents if name.label_ not in _NUMERIC_LABELS}
        for at, (word, token) in enumerate(zip(words, document, strict=True)):
            if word in LOWER_CASE_ENTITIES:
                if not is_date(words, at):
                    found.entities[at] = word
            elif at in name_ends and word[0].isupper():
                found.entities[at] = word
            elif token.tag_ in ("NN", "NNS") and word[0].isalpha():
                (found.entities if rules.is_rare(word) and word.islower() else found.nouns)[at] = word
        yield found


def tag_nouns(pipeline: str, sentences: Sequence[Sequence[str]]) -> Iterator[list[int]]:
    """The places of each sentence's common and proper nouns, by the Penn treebanks' tags."""
    nlp = _load(pipeline, "tagger")
    documents = (_document(nlp, words, ()) for words in sentences)
    for document in run_pipeline(nlp, documents, (*_UNUSED, "ner"), _BATCH):
        yield [token.i for token in document if token.tag_.startswith(("NN", "NR"))]


def _load(pipeline: str, *components: str) -> "Language":
    nlp = load_pipeline(pipeline)
    if missing := [name for name in components if name not in nlp.pipe_names]:
        raise InputError(f"the spaCy pipeline {pipeline} has no {missing[0]}; choose another with --pipeline")
    return nlp


def _document(nlp: "Language", words: Sequence[str], sentence_starts: Sequence[int]) -> "Doc":
    from spacy.tokens import Doc

    starts = {0, *sentence_starts}
    plain = [PLAIN_FORMS.get(word, word) for word in words]
    return Doc(nlp.vocab, plain, sent_starts=[at in starts for at in range(len(words))])
