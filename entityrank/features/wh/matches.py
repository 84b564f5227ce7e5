"""Where the question's words stand around each span, in the sentence and in its parse."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from entityrank._runtime.jit import kernel
from entityrank.candidates.annotation import Question
from entityrank.candidates.case import Case, per_question
from entityrank.features.statistics.component import Component
from entityrank.features.statistics.vocabulary import Vocabulary
from entityrank.features.statistics.word_vectors import WordVectors
from entityrank.features.wh.question import asking
from entityrank.features.wh.spans import spans_of
from entityrank.text import arrays, grammar
from entityrank.text.arrays import Floats, Ints, Tokens
from entityrank.text.structure import Structure
from entityrank.text.trees import Forest, path

MATCH_FEATURES = (
    *("left", "right", "inside", "just_left", "just_right", "near_left", "near_right", "aligned"),
    *("unbroken", "tree_near", "above", "below", "as_far", "same_step", "same_path"),
)
_INSIDE, _TREE_NEAR = map(MATCH_FEATURES.index, ("inside", "tree_near"))
_MOST_WORDS = 40
_LEAST_IDF = 2.5  # of a stop word that counts: `first`, `before` and `two` do
_LEAST_COSINE, _SYNONYM, _SAME_START = 0.4, 0.9, 0.7
_START_LETTERS = 5


class Words(NamedTuple):
    """The question's words that are worth finding. `places` are their token numbers, and `weights` sum to 1.

    `same` and `alike` have a row for each of them, a column for each token of the passage, and one for no token.
    """

    places: Ints
    weights: Floats
    same: np.ndarray
    alike: Floats
    passage: "PassageWords"


class PassageWords:
    """What all the questions on one passage need of it. Each array's last entry stands for no token."""

    def __init__(self, text: str, tokens: Tokens, vocabulary: Vocabulary, vectors: WordVectors) -> None:
        self._text, self._vocabulary, self._word_vectors = text, vocabulary, vectors
        self.tokens = np.zeros(len(tokens) + 1, tokens.dtype)
        self.tokens[:-1] = tokens
        self.terms = np.append(vocabulary.look_up(tokens)["term"], 0)
        self.vectors = vectors.unit[self.terms]
        self._starts = _starts(text, self.tokens)

    def __getstate__(self) -> dict[str, object]:
        """Without the components, which only `match` needs."""
        return {name: value for name, value in vars(self).items() if not isinstance(value, Component)}

    @cached_property
    def structure(self) -> Structure:
        return Structure(self._text, self.tokens[:-1])

    @cached_property
    def stem_uses(self) -> Ints:
        _, stems, uses = np.unique(self.tokens["stem"], return_inverse=True, return_counts=True)
        return uses[stems]

    def match(self, question: str, asked: Tokens, likeness: "Likeness") -> Words:
        terms, is_stop = self._vocabulary.look_up(asked), asked["traits"] & arrays.STOP > 0
        is_empty = (grammar.QUESTION_WORDS.number(asked["word"]) > 0) | (terms["idf"] < _LEAST_IDF)
        is_empty |= np.array([word in grammar.FILLERS for word in asked["word"].tolist()])
        counts = (asked["traits"] & (arrays.PUNCTUATION | arrays.BLANK) == 0) & ~(is_stop & is_empty)
        places = np.flatnonzero(counts)[:_MOST_WORDS]
        same = asked["stem"][places, None] == self.tokens["stem"]
        cosines = self._word_vectors.unit[terms["term"][places]] @ self.vectors.T
        alike = likeness(cosines, asked[places], self.tokens)
        alike[is_stop[places]] = 0
        alike *= self.tokens["traits"] & (arrays.STOP | arrays.NUMBER) == 0
        starts = _starts(question, asked)[places, None]
        alike = np.maximum(alike, np.float32(_SAME_START) * ((starts > 0) & (starts == self._starts)))
        # A word that the passage repeats says less of where the answer is.
        weights = terms["idf"][places] * np.where(is_stop[places], 0.6, 1) / same.sum(axis=1).clip(1) ** 0.4
        weights /= max(weights.sum(), 1e-6)
        return Words(places, weights.astype(np.float32), same, np.maximum(alike, same), self)


# From the cosines of some question words with a passage's tokens, how far each pair counts as a match.
Likeness = Callable[[Floats, Tokens, Tokens], Floats]


@dataclass(slots=True)
class MatchedQuestion(Question):
    """A question whose words the finder has already looked for."""

    words: Words


class Matches(NamedTuple):
    """For each mention and word: the `MATCH_FEATURES`, and a hash of the path to its best match, or 0."""

    match_features: Floats
    paths: Ints
    asked_paths: Ints  # in the question, from the answer's place to each word


def passage_vectors(case: Case) -> Floats:
    return words_of(case).passage.vectors


@per_question
def words_of(case: Case) -> Words:
    if isinstance(case.question, MatchedQuestion):
        return case.question.words
    components = case.component(Vocabulary), case.component(WordVectors)
    passage = PassageWords(case.passage.text, case.tokens, *components)
    return passage.match(case.question.text, case.asked, _first_likeness)


def _first_likeness(cosines: Floats, asked: Tokens, tokens: Tokens) -> Floats:
    """That of the finder `phrases`."""
    return (cosines - _LEAST_COSINE).clip(0) * (_SYNONYM / (1 - _LEAST_COSINE))


@per_question
def matches_of(case: Case) -> Matches:
    words, asks, spans = words_of(case), asking(case), spans_of(case)
    offsets = np.zeros(len(case.asked), np.int64)
    offsets[asks.before], offsets[asks.after] = (
        -1 - np.arange(len(asks.before)),
        1 + np.arange(len(asks.after)),
    )
    asked = np.array([path(asks.forest, asks.node, place) for place in words.places], np.int64).reshape(-1, 4)
    breaks = np.cumsum(grammar.BREAK[spans.forest.tags], dtype=np.int64)
    extents = np.column_stack([spans.opening, spans.start, spans.root, spans.end, spans.closing])
    match_features, paths = _match_features(
        extents, words.alike, offsets[words.places], asked, spans.forest, breaks
    )
    _, _, routes, _ = asked.T
    return Matches(match_features, paths, routes)


def _starts(text: str, tokens: Tokens) -> Ints:
    """A hash of each long word's first letters, which joins `Tibet` to `Tibetan`; 0 for other tokens."""
    letters = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    first = letters.take(tokens["start"][:, None] + np.arange(_START_LETTERS), mode="clip") | 32
    is_long = (tokens["end"] - tokens["start"] >= _START_LETTERS) & (tokens["traits"] & arrays.NUMBER == 0)
    return first @ 521 ** np.arange(_START_LETTERS) * is_long


@kernel
def _match_features(
    extents: Ints, alike: Floats, offsets: Ints, asked: Ints, forest: Forest, breaks: Ints
) -> tuple[Floats, Ints]:
    match_features = np.zeros((len(extents), len(alike), len(MATCH_FEATURES)), np.float32)
    paths = np.zeros((len(extents), len(alike)), np.int64)
    for mention in range(len(extents)):
        opening, start, root, end, closing = extents[mention]
        for word in range(len(alike)):
            best = match_features[mention, word]
            asked_up, asked_down, asked_route, asked_step = asked[word]
            for place in range(opening, closing):
                likeness = alike[word, place]
                if likeness == 0:
                    continue
                if start <= place < end:
                    best[_INSIDE] = max(best[_INSIDE], likeness)
                    continue
                right = place >= end
                offset = place - end + 1 if right else place - start
                up, down, route, step = path(forest, root, place)
                near, just, nearby = 0.7 ** (up + down), 0.6 ** (abs(offset) - 1), 0.9 ** (abs(offset) - 1)
                if likeness * near > best[_TREE_NEAR] and likeness > 0.5:
                    paths[mention, word] = route
                left, inside, aligned = not right, 0.0, 0.75 ** abs(offset - offsets[word])
                unbroken = 1.0 * (breaks[place] == breaks[end - 1 if right else start])
                above, below = near * (down == 0), near * (up == 0)
                as_far = 0.5 ** abs(up + down - asked_up - asked_down)
                same_step, same_path = 1.0 * (step == asked_step), 1.0 * (route == asked_route)
                # In the order of `MATCH_FEATURES`.
                sides = (
                    1.0 * left,
                    1.0 * right,
                    inside,
                    just * left,
                    just * right,
                    nearby * left,
                    nearby * right,
                )
                values = (*sides, aligned, unbroken, near, above, below, as_far, same_step, same_path)
                for column, value in enumerate(values):
                    best[column] = max(best[column], likeness * value)
    return match_features, paths
