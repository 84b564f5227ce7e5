"""Word vectors learnt from the training text by skip-gram with negative sampling.

spaCy's medium pipelines share 20,000 vectors among all their words, so `dog` equals `cat` there.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Self

import numpy as np

from entityrank._runtime.jit import kernel
from entityrank._runtime.progress import track
from entityrank.features.statistics.component import Component, Corpus, distinct_sentences
from entityrank.features.statistics.vocabulary import Vocabulary
from entityrank.text.arrays import FIRST_WORD, PUNCTUATION, Floats, Ints, mix

WIDTH = 64
_WINDOW = 5
_NEGATIVES = 4
_RATE = 0.04
_COMMON = 1e-4  # words more frequent than this are thinned out
_LEAST_USES = 10  # a rarer word's vector is noise, and stays zero
_WORDS_WANTED = 12_000_000  # a smaller text is read again, up to
_MOST_PASSES = 3


@dataclass(frozen=True, eq=False)
class WordVectors(Component):
    """A row for each term, of length 127 or 0."""

    name = "vectors"
    needs = (Vocabulary,)

    rows: Ints

    @classmethod
    def fit(cls, corpus: Corpus) -> list[Self]:
        vocabulary = corpus.component(Vocabulary)
        counts, files = np.zeros(len(vocabulary)), []
        for number, batch in enumerate(distinct_sentences(corpus, "Reading contexts", with_questions=True)):
            terms = vocabulary.look_up(batch.words)["term"][batch.words["traits"] & PUNCTUATION == 0]
            counts += np.bincount(terms, minlength=len(counts))
            files.append(corpus.scratch / f"terms-{number}.npy")
            np.save(files[-1], terms.astype(np.uint16))
        random = np.random.default_rng(corpus.seed)
        words = (random.random((len(counts), WIDTH), np.float32) - 0.5) / WIDTH
        contexts = np.zeros_like(words)
        noise = np.repeat(np.arange(len(counts)), _shares(counts**0.75, 1 << 19)).astype(np.uint16)
        noises = [np.append(noise[noise % 2 == half], np.uint16(half)) for half in (0, 1)]
        keep = np.sqrt(_COMMON * counts.sum() / np.maximum(counts, 1))
        passes = int(np.clip(_WORDS_WANTED // max(counts.sum(), 1), 1, _MOST_PASSES))
        schedule = [files[index] for _ in range(passes) for index in random.permutation(len(files))]
        with ThreadPoolExecutor(corpus.jobs) as threads:
            for step, file in enumerate(track(schedule, "Learning word vectors", len(schedule))):
                terms = np.load(file)
                terms = terms[random.random(len(terms)) < keep[terms]]
                rates = _RATE * (1 - step / len(schedule)), _RATE * (1 - (step + 1) / len(schedule))
                learn = partial(_skip_gram, words, contexts, terms, *rates, int(random.integers(1 << 62)))
                # Two tasks that share no row of either table can run at once, to the same result as in turn.
                for word_halves in ((0, 1), (1, 0)):
                    list(threads.map(learn, word_halves, (0, 1), noises))
        usable = (counts >= _LEAST_USES) & (np.arange(len(counts)) >= FIRST_WORD)
        return [cls(_unit_rows(words, usable))]

    @cached_property
    def unit(self) -> Floats:
        return self.rows.astype(np.float32) / np.float32(127)


def _shares(weights: np.ndarray, total: int) -> Ints:
    return np.ceil(total * weights / max(weights.sum(), 1)).astype(np.int64)


def _unit_rows(vectors: Floats, usable: np.ndarray) -> Ints:
    # Without their common direction, unrelated words have a cosine near 0.
    centred = (vectors - vectors[usable].sum(axis=0) / max(usable.sum(), 1)) * usable[:, None]
    return np.round(127 * centred / np.linalg.norm(centred, axis=1, keepdims=True).clip(1e-9)).astype(np.int8)


@kernel
def _skip_gram(
    words: Floats,
    contexts: Floats,
    terms: Ints,
    first_rate: float,
    last_rate: float,
    seed: int,
    word_half: int,
    context_half: int,
    noise: Ints,
) -> None:
    """Learn from the pairs whose terms lie in these halves: even or odd."""
    change = np.empty(WIDTH, np.float32)
    targets = np.empty(1 + _NEGATIVES, np.int64)
    for place in range(len(terms)):
        if terms[place] % 2 != context_half:
            continue
        rate = np.float32(first_rate + (last_rate - first_rate) * place / len(terms))
        reach = 1 + mix(seed, place) % _WINDOW
        # One draw of negatives serves the whole window, and so stays in the processor's cache.
        targets[0] = terms[place]
        for draw in range(1, len(targets)):
            targets[draw] = noise[mix(seed + draw, place) % len(noise)]
        for other in range(max(place - reach, 0), min(place + reach + 1, len(terms))):
            if other == place or terms[other] % 2 != word_half:
                continue
            word = terms[other]
            change[:] = 0
            for draw, target in enumerate(targets):
                product = np.float32(0)
                for axis in range(WIDTH):
                    product += words[word, axis] * contexts[target, axis]
                step = rate * (np.float32(draw == 0) - np.float32(1) / (np.float32(1) + np.exp(-product)))
                for axis in range(WIDTH):
                    change[axis] += step * contexts[target, axis]
                    contexts[target, axis] += step * words[word, axis]
            for axis in range(WIDTH):
                words[word, axis] += change[axis]
