"""The training text as a stream of distinct sentences, since passages repeat and overlap."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from entityrank.corpus.component import Corpus, TrainingExample
from entityrank.text.arrays import MARKER, Bools, Ints, Tokens, mix
from entityrank.text.kernels import kernel

_SEEN_BITS = 1 << 28  # fixed, so memory is; with two million sentences, under 1% are wrongly passed over

WORD = np.dtype([("word", np.int64), ("stem", np.int64), ("traits", np.int32)])


class Sentences(NamedTuple):
    """`words` holds the sentences end to end. The other arrays have an entry for each sentence."""

    words: Tokens
    lengths: Ints
    keys: Ints
    groups: Ints
    folds: Ints


def distinct_sentences(corpus: Corpus, description: str, *, with_questions: bool) -> Iterator[Sentences]:
    seen = np.zeros(_SEEN_BITS // 8, np.uint8)
    for sentences in corpus.map(_with_questions if with_questions else _named_passages, description):
        yield _select(sentences, _first_sight(seen, sentences.keys))


def _with_questions(examples: list[TrainingExample]) -> Sentences:
    questions = [
        (example, example.case.asked, np.array([0, len(example.case.asked)], np.int32))
        for example in examples
    ]
    return _gather(sorted(_passages(examples) + questions, key=lambda text: text[0].group))


def _named_passages(examples: list[TrainingExample]) -> Sentences:
    """The passages whose entities are not anonymised."""
    return _gather([entry for entry in _passages(examples) if not (entry[1]["traits"] & MARKER).any()])


def _passages(examples: list[TrainingExample]) -> list[tuple[TrainingExample, Tokens, Ints]]:
    distinct = {id(example.case.passage): example for example in examples}
    return [(example, example.case.tokens, example.case.passage.bounds) for example in distinct.values()]


def _gather(texts: list[tuple[TrainingExample, Tokens, Ints]]) -> Sentences:
    counts = [len(bounds) - 1 for _, _, bounds in texts]
    words, (lengths, keys) = (
        np.empty(sum(len(text[1]) for text in texts), WORD),
        np.empty((2, sum(counts)), np.int64),
    )
    word = sentence = 0
    for (_, tokens, bounds), count in zip(texts, counts, strict=True):
        _copy(tokens, bounds, words[word:], lengths[sentence:], keys[sentence:])
        word, sentence = word + len(tokens), sentence + count
    groups = np.repeat(np.array([example.group for example, _, _ in texts], np.int64), counts)
    folds = np.repeat(np.array([example.fold for example, _, _ in texts], np.int64), counts)
    firsts = np.zeros(len(keys), np.bool_)
    firsts[np.unique(keys, return_index=True)[1]] = True
    return _select(Sentences(words, lengths, keys, groups, folds), firsts)


def _select(sentences: Sentences, wanted: Bools) -> Sentences:
    words = sentences.words.view(f"V{WORD.itemsize}")[np.repeat(wanted, sentences.lengths)].view(WORD)
    return Sentences(words, *(values[wanted] for values in sentences[1:]))


@kernel
def _copy(tokens: Tokens, bounds: Ints, words: Tokens, lengths: Ints, keys: Ints) -> None:
    for sentence in range(len(bounds) - 1):
        key = 0
        for place in range(bounds[sentence], bounds[sentence + 1]):
            token, copy = tokens[place], words[place]
            copy.word, copy.stem, copy.traits = token.word, token.stem, token.traits
            key = mix(key, 0 if token.traits & MARKER else token.word)
        lengths[sentence], keys[sentence] = bounds[sentence + 1] - bounds[sentence], key


@kernel
def _first_sight(seen: Ints, keys: Ints) -> Bools:
    new = np.empty(len(keys), np.bool_)
    for number, key in enumerate(keys):
        byte, bit = (key >> 3) % len(seen), 1 << (key & 7)
        new[number] = not seen[byte] & bit
        seen[byte] |= bit
    return new
