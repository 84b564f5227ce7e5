"""Candidates for a plain question: the phrases of the sentences that share most words with it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from entityrank.candidates.constituents import WIDER_FAMILIES, Tree, noun_groups
from entityrank.data.example import Example, Span
from entityrank.data.ranking import Phrase, normalize_answer
from entityrank.text import grammar
from entityrank.text.arrays import Arcs, Ints, is_content
from entityrank.text.ner import recognize
from entityrank.text.parsing import Parser
from entityrank.text.sentences import Sentence
from entityrank.text.tokenizing import tokenize_passage, tokenize_phrase

_MOST_SENTENCES = 6  # these give their entities and noun groups
_MOST_CLOSE_SENTENCES = 3  # and these all their phrases,
_CLOSE_SHARE = 0.5  # if they match this well beside the best
_MOST_ECHOED_WORDS = 2
_MOST_PHRASES = 600


class _Stretch(NamedTuple):
    """`first` and `last` count the sentence's tokens, and `span` the passage's characters."""

    first: int
    last: int
    span: Span
    name: str
    normalized: str
    kind: str
    is_plain: bool  # an entity or a noun group


class _Text:
    """A passage in sentences."""

    def __init__(self, text: str, tokenized: bool, language: str) -> None:
        self.text, self.tokens = text, tokenize_passage(text, tokenized, language)
        self.bounds = np.flatnonzero(np.diff(self.tokens["sentence"], prepend=-1, append=-1))

    def sentence(self, number: int) -> Sentence:
        return Sentence(self.text, self.tokens[self.bounds[number] : self.bounds[number + 1]])

    def relevance(self, stems: Ints) -> np.ndarray:
        """For each sentence, the sum over the stems that it holds of 1 / √(sentences that hold the stem)."""
        found = self.tokens[np.isin(self.tokens["stem"], stems)]
        holds = np.zeros((len(self.bounds) - 1, len(stems)))
        holds[found["sentence"], stems.searchsorted(found["stem"])] = 1
        return (holds / np.sqrt(holds.sum(axis=0).clip(1))).sum(axis=1)


class _Search(NamedTuple):
    """Where to look for one question's answer. `sentences` says of each whether it is close."""

    text: _Text
    sentences: dict[int, bool]
    stems: Ints
    offers_choice: bool


def with_phrases(examples: Sequence[Example], parser: Parser) -> list[Example]:
    """The examples, with phrases for those that have no candidates, and each question properly closed."""
    texts: dict[tuple[str, bool, str], _Text] = {}
    searches: dict[int, _Search] = {}
    for number, example in enumerate(examples):
        if example.candidates is None:
            key = (example.passage, example.tokenized, example.language)
            texts[key] = texts.get(key) or _Text(*key)
            searches[number] = _search(texts[key], example)
    stretches = _stretches_of(
        dict.fromkeys((search.text, n) for search in searches.values() for n in search.sentences), parser
    )
    return [
        replace(
            example,
            question=_closed(example),
            candidates=_phrases(searches[number], stretches) if number in searches else example.candidates,
        )
        for number, example in enumerate(examples)
    ]


def _closed(example: Example) -> str:
    """A plain question as the parser knows them best: with a capital and one question mark."""
    if example.has_blank:
        return example.question
    words = example.question.strip().rstrip("?.! ")
    return f"{words[:1].upper()}{words[1:]} ?"


def _search(text: _Text, example: Example) -> _Search:
    asked = tokenize_phrase(example.question, example.tokenized, example.language)
    stems = np.unique(asked["stem"][is_content(asked)])
    relevance = text.relevance(stems)
    best = np.argsort(-relevance, kind="stable")[:_MOST_SENTENCES].tolist()
    least = _CLOSE_SHARE * relevance.max()
    sentences = {n: rank < _MOST_CLOSE_SENTENCES and relevance[n] >= least for rank, n in enumerate(best)}
    return _Search(text, sentences, stems, grammar.OR in asked["word"])


def _stretches_of(
    places: Iterable[tuple[_Text, int]], parser: Parser
) -> dict[tuple[_Text, int], list[_Stretch]]:
    sentences = {(text, number): text.sentence(number) for text, number in places}
    if not sentences:
        return {}
    parser.prepare(sentences.values())
    written = [text[tokens["start"][0] : tokens["end"][-1]] for text, tokens in sentences.values()]
    return {
        place: _stretches(sentence, parser.arcs(sentence), entities)
        for (place, sentence), entities in zip(
            sentences.items(), recognize(written, parser.pipeline), strict=True
        )
    }


def _stretches(sentence: Sentence, arcs: Arcs, entities: list[tuple[int, int, str]]) -> list[_Stretch]:
    text, tokens = sentence
    tree, starts, ends = Tree(tokens, arcs), tokens["start"].tolist(), tokens["end"].tolist()
    kinds = {}
    for start, end, label in entities:
        first = int(tokens["end"].searchsorted(starts[0] + start, "right"))
        last = int(tokens["start"].searchsorted(starts[0] + end))
        kinds[tree.trimmed(first, last) or (first, last)] = label
    plain = {*kinds, *(tree.trimmed(*span) for span in noun_groups(tree))}
    wider = {tree.trimmed(*span) for span in set(chain.from_iterable(f(tree) for f in WIDER_FAMILIES))}
    stretches = []
    for first, last in sorted(span for span in plain | wider if span and span[0] < span[1]):
        span = starts[tree.with_article(first, last)], ends[last - 1]
        name = " ".join(text[span[0] : span[1]].split())
        if words := normalize_answer(name):
            kind = kinds.get((first, last), "")
            stretches.append(_Stretch(first, last, span, name, words, kind, (first, last) in plain))
    return stretches


def _phrases(search: _Search, stretches: dict[tuple[_Text, int], list[_Stretch]]) -> tuple[Phrase, ...]:
    """Stretches with one wording are one phrase, named as in the best sentence."""
    alike: dict[str, list[_Stretch]] = {}
    echoes: dict[str, list[_Stretch]] = {}
    for number, is_close in search.sentences.items():
        tokens = search.text.sentence(number).tokens
        content = is_content(tokens)
        asked = (tokens["stem"][:, None] == search.stems).any(axis=1) & content
        content_before, asked_before = [0, *content.cumsum().tolist()], [0, *asked.cumsum().tolist()]
        for each in stretches[search.text, number]:
            if is_close or each.is_plain:
                repeated = asked_before[each.last] - asked_before[each.first]
                words = content_before[each.last] - content_before[each.first]
                is_echo = repeated > _MOST_ECHOED_WORDS or (
                    0 < repeated == words and not search.offers_choice
                )
                (echoes if is_echo and not each.kind else alike).setdefault(each.normalized, []).append(each)
    return tuple(map(_phrase, list((alike or echoes).values())[:_MOST_PHRASES]))


def _phrase(alike: list[_Stretch]) -> Phrase:
    if len(alike) == 1:
        return Phrase(alike[0].name, (), (alike[0].span,), alike[0].kind)
    kind = next((each.kind for each in alike if each.kind), "")
    return Phrase(alike[0].name, (), tuple(sorted({each.span for each in alike})), kind)
