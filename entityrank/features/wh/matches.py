"""Where the question's words stand around each span, in the sentence and in its parse."""

from typing import NamedTuple

import numpy as np

from entityrank._runtime.jit import kernel
from entityrank.candidates.case import Case, per_question
from entityrank.candidates.word_matches import MatchedQuestion, PassageWords, WordMatches
from entityrank.features.statistics.vocabulary import Vocabulary
from entityrank.features.statistics.word_vectors import WordVectors
from entityrank.features.wh.question import analyze_question
from entityrank.features.wh.spans import spans_of
from entityrank.text import grammar
from entityrank.text.arrays import Floats, Ints, Tokens
from entityrank.text.trees import Links, path

MATCH_FEATURES = (
    *("left", "right", "inside", "just_left", "just_right", "near_left", "near_right", "aligned"),
    *("unbroken", "tree_near", "above", "below", "as_far", "same_step", "same_path"),
)
_INSIDE, _TREE_NEAR = map(MATCH_FEATURES.index, ("inside", "tree_near"))
_LEAST_COSINE, _SYNONYM = 0.4, 0.9


class SpanMatches(NamedTuple):
    """For each mention and word: the `MATCH_FEATURES`, and a hash of the path to its best match, or 0."""

    match_features: Floats
    paths: Ints
    asked_paths: Ints  # in the question, from the answer's place to each word


def passage_vectors(case: Case) -> Floats:
    return words_of(case).passage.vectors


@per_question
def words_of(case: Case) -> WordMatches:
    if isinstance(case.question, MatchedQuestion):
        return case.question.words
    components = case.component(Vocabulary), case.component(WordVectors).unit
    passage = PassageWords(case.passage.text, case.tokens, *components)
    return passage.match(case.question.text, case.asked, _first_likeness)


def _first_likeness(cosines: Floats, asked: Tokens, tokens: Tokens) -> Floats:
    """That of the finder `phrases`."""
    return (cosines - _LEAST_COSINE).clip(0) * (_SYNONYM / (1 - _LEAST_COSINE))


@per_question
def matches_of(case: Case) -> SpanMatches:
    words, asks, spans = words_of(case), analyze_question(case), spans_of(case)
    offsets = np.zeros(len(case.asked), np.int64)
    offsets[asks.before], offsets[asks.after] = (
        -1 - np.arange(len(asks.before)),
        1 + np.arange(len(asks.after)),
    )
    asked = np.array([path(asks.tree.links, asks.node, place) for place in words.places], np.int64).reshape(
        -1, 4
    )
    breaks = np.cumsum(grammar.BREAK[spans.tree.tags], dtype=np.int64)
    extents = np.column_stack([spans.opening, spans.start, spans.root, spans.end, spans.closing])
    match_features, paths = _match_features(
        extents, words.alike, offsets[words.places], asked, spans.tree.links, breaks
    )
    _, _, routes, _ = asked.T
    return SpanMatches(match_features, paths, routes)


@kernel
def _match_features(
    extents: Ints, alike: Floats, offsets: Ints, asked: Ints, links: Links, breaks: Ints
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
                up, down, route, step = path(links, root, place)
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
