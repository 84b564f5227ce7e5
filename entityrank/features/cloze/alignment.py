"""How well each question word is matched around each reference. The matching templates all rest on this."""

from typing import NamedTuple

import numpy as np

from entityrank._runtime.jit import kernel
from entityrank.candidates.case import Case, per_passage, per_question
from entityrank.features.cloze.references import references
from entityrank.features.statistics.vocabulary import passage_terms, question_terms
from entityrank.features.statistics.word_vectors import WordVectors
from entityrank.text.arrays import BLANK, NOT_CONTENT, Floats, Ints, Mentions, Terms, Tokens

# The match_features. Each is the best, over the passage's words, of their similarity to the question word times:
DIRECTIONAL = 0  # exp(-distance / 12) on the same side as in the question; 0.6 of that outside the sentence
ALIGNED = 1  # exp(-|offset - the question's offset| / 3); 0.6 of that outside the sentence
OPPOSITE = 2  # exp(-distance / 12) on the other side, in the sentence
IN_SENTENCE = 3  # 1 in the sentence
IN_PLACE = 4  # 1 at the question's offset
SENTENCE_BEFORE = 5  # 1 in the sentence before
SENTENCE_AFTER = 6  # 1 in the sentence after
UNBLOCKED = 7  # exp(-distance / 12) in the sentence, with no other candidate between
PHRASE = 8  # DIRECTIONAL, where a neighbour of the word matches too
SAME_STEM = 9  # 1 in the sentence, for the same stem only
ANY_REFERENCE = 10  # the best DIRECTIONAL or OPPOSITE at any reference of the same candidate
SHARE = 11  # this reference's DIRECTIONAL or OPPOSITE, as a share of every candidate's best
MATCH_FEATURES = 12

FULL = 255  # match features are stored as bytes, and this is 1
_LEAST_COSINE = 0.4
_REACH = 128
_NEAR = np.exp(-np.arange(_REACH) / 12).astype(np.float32)
_IN_STEP = np.exp(-np.arange(_REACH) / 3).astype(np.float32)


class Matches(NamedTuple):
    """Pairs of a passage token and a similar question token, in passage order.

    The pairs of sentence `s` are those from `bounds[s]` to `bounds[s + 1]`.
    """

    places: Ints
    words: Ints
    similarity: Floats
    bounds: Ints


@per_question
def matches(case: Case) -> Matches:
    """Similarity is 1 for the same stem, and for other content words grows with the vectors' cosine."""
    vectors = case.component(WordVectors).unit
    return Matches(*_match(case.tokens, *_content_words(case), case.asked, question_terms(case), vectors))


@per_question
def match_features(case: Case) -> Ints:
    """Bytes, indexed by question token, reference and feature."""
    return _match_features(case.tokens, references(case), case.size, case.asked, case.blank, *matches(case))


@per_passage
def _content_words(case: Case) -> tuple[Ints, Floats]:
    return _distinct_vectors(case.tokens, passage_terms(case), case.component(WordVectors).unit)


@kernel
def _distinct_vectors(tokens: Tokens, terms: Terms, vectors: Floats) -> tuple[Ints, Floats]:
    """Each token's row in a matrix of the distinct content words' vectors. Row 0 is zero, for other tokens."""
    row_of_term = np.zeros(len(vectors), np.uint16)
    rows, distinct = np.zeros(len(tokens), np.int32), np.zeros(len(tokens) + 1, np.int32)
    count = 1
    for place, token in enumerate(tokens):
        term = terms[place].symbol
        if not token.traits & NOT_CONTENT:
            if not row_of_term[term]:
                row_of_term[term], distinct[count] = count, term
                count += 1
            rows[place] = row_of_term[term]
    return rows, vectors[distinct[:count]]


@kernel
def _match(
    tokens: Tokens, rows: Ints, passage_vectors: Floats, asked: Tokens, terms: Terms, vectors: Floats
) -> tuple[Ints, Ints, Floats, Ints]:
    own_vectors = np.zeros((len(asked), vectors.shape[1]), np.float32)
    stems_present = np.zeros(1024, np.bool_)
    for index, word in enumerate(asked):
        stems_present[word.stem & 1023] = True
        if not word.traits & NOT_CONTENT:
            own_vectors[index] = vectors[terms[index].symbol]
    cosines = passage_vectors @ own_vectors.T
    has_similar = np.zeros(len(cosines), np.bool_)
    for row in range(len(cosines)):
        for index in range(len(asked)):
            has_similar[row] |= cosines[row, index] > _LEAST_COSINE
    worth_a_look = [
        p
        for p, token in enumerate(tokens)
        if has_similar[rows[p]] or stems_present[token.stem & 1023] or token.candidate >= 0
    ]
    places, words = np.empty((2, len(worth_a_look) * len(asked)), np.int32)
    similarity = np.empty(len(places), np.float32)
    bounds = np.zeros(tokens[-1].sentence + 2, np.int32)
    count = 0
    for place in worth_a_look:
        token = tokens[place]
        for index, word in enumerate(asked):
            same = token.stem == word.stem or (word.candidate >= 0 and word.candidate == token.candidate)
            if (same or cosines[rows[place], index] > _LEAST_COSINE) and not word.traits & BLANK:
                places[count], words[count] = place, index
                similarity[count] = (
                    1 if same else 0.9 * (cosines[rows[place], index] - _LEAST_COSINE) / (1 - _LEAST_COSINE)
                )
                count += 1
        bounds[token.sentence + 1] = count
    for sentence in range(1, len(bounds)):
        bounds[sentence] = max(bounds[sentence], bounds[sentence - 1])
    return places[:count].copy(), words[:count].copy(), similarity[:count].copy(), bounds


@kernel
def _match_features(
    tokens: Tokens,
    references: Mentions,
    size: int,
    asked: Tokens,
    blank: int,
    places: Ints,
    words: Ints,
    similarity: Floats,
    bounds: Ints,
) -> Ints:
    found = np.zeros((len(asked), len(references), MATCH_FEATURES), np.uint8)
    in_phrase = _in_phrase(tokens, asked, places, words)
    for number, reference in enumerate(references):
        if reference.sentence < 0:
            continue
        left, right = _clear_stretch(tokens, reference.start, reference.end, reference.candidate)
        for match in range(
            bounds[max(reference.sentence - 1, 0)], bounds[min(reference.sentence + 2, len(bounds) - 1)]
        ):
            place, word, strength = places[match], words[match], np.float32(FULL) * similarity[match]
            if reference.start <= place < reference.end:
                continue
            offset = place - reference.start if place < reference.start else place - reference.end + 1
            same_side = (offset < 0) == (word < blank)
            near = strength * _NEAR[min(abs(offset), _REACH - 1)]
            step = tokens[place].sentence - reference.sentence
            reach = np.float32(0.6 if step else 1)
            if same_side:
                _lift(found, word, number, DIRECTIONAL, near * reach)
                _lift(found, word, number, PHRASE, near * reach * in_phrase[match])
                _lift(
                    found,
                    word,
                    number,
                    ALIGNED,
                    strength * reach * _IN_STEP[min(abs(offset - word + blank), _REACH - 1)],
                )
                _lift(found, word, number, IN_PLACE, strength * (offset == word - blank))
            if step:
                _lift(found, word, number, SENTENCE_BEFORE if step < 0 else SENTENCE_AFTER, strength)
                continue
            _lift(found, word, number, IN_SENTENCE, strength)
            _lift(found, word, number, SAME_STEM, strength * (strength == FULL))
            _lift(found, word, number, OPPOSITE, near * (not same_side))
            _lift(found, word, number, UNBLOCKED, near * (left <= place <= right))
    _compare_candidates(found, references, size)
    return found


@kernel
def _lift(found: Ints, word: int, reference: int, feature: int, value: float) -> None:
    found[word, reference, feature] = max(found[word, reference, feature], np.uint8(value))


@kernel
def _in_phrase(tokens: Tokens, asked: Tokens, places: Ints, words: Ints) -> Floats:
    flags = np.zeros(len(places), np.float32)
    for match in range(len(places)):
        for step in (-1, 1):
            place, word = places[match] + step, words[match] + step
            if 0 <= place < len(tokens) and 0 <= word < len(asked) and tokens[place].stem == asked[word].stem:
                flags[match] = 1
    return flags


@kernel
def _clear_stretch(tokens: Tokens, start: int, end: int, candidate: int) -> tuple[int, int]:
    """The places of the nearest other candidates on either side, or of the sentence's ends."""
    left, right, sentence = start, end - 1, tokens[start].sentence
    clear = (np.int32(-1), np.int32(candidate))
    while left > 0 and tokens[left - 1].sentence == sentence and tokens[left].candidate in clear:
        left -= 1
    while (
        right + 1 < len(tokens)
        and tokens[right + 1].sentence == sentence
        and tokens[right].candidate in clear
    ):
        right += 1
    return left, right


@kernel
def _compare_candidates(found: Ints, references: Mentions, size: int) -> None:
    best = np.empty(size, np.int32)
    for word in range(len(found)):
        best[:] = 0
        for number, reference in enumerate(references):
            best[reference.candidate] = max(
                best[reference.candidate], found[word, number, DIRECTIONAL], found[word, number, OPPOSITE]
            )
        scale = np.float32(FULL) / np.float32(best.sum() + FULL // 8)
        for number, reference in enumerate(references):
            found[word, number, ANY_REFERENCE] = best[reference.candidate]
            found[word, number, SHARE] = (
                max(found[word, number, DIRECTIONAL], found[word, number, OPPOSITE]) * scale
            )
