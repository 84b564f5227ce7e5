"""Soft and directional matching of the question's words around a candidate, and the relevance of its sentences."""

import numpy as np

from entityrank._runtime.jit import kernel
from entityrank.candidates.case import Case, per_question
from entityrank.features.cloze import alignment
from entityrank.features.cloze.alignment import FULL, MATCH_FEATURES, match_features, matches
from entityrank.features.cloze.references import references
from entityrank.features.context import matching_run
from entityrank.features.statistics.vocabulary import Vocabulary, question_terms
from entityrank.features.statistics.word_vectors import WordVectors
from entityrank.features.template import template
from entityrank.text.arrays import Floats, Ints, Mentions, Records, Terms, Tokens, as_matrix, named_columns

NEAR_BLANK, BY_IDF, NEAR_UNSCALED, ADJACENT = range(4)  # the ways to weight the question's words

_SOFT_MATCH = named_columns("directional aligned opposite unblocked phrase share squares at_pronoun")
_TIED = 1 + 1e-5  # the same words in another order sum to a slightly different float
_SENTENCE_RELEVANCE = named_columns("best same_stems rank before after all_sentences")
_EXACT_MATCH = named_columns("left right both idf")


@template(
    _SOFT_MATCH,
    needs=[WordVectors],
)
@per_question
def soft_match(case: Case) -> Floats:
    """Each feature's mean over the question's words, weighted by IDF and nearness to the blank; best mention.

    `squares` sums the squared directional match over mentions; `at_pronoun` is its best at a pronoun.
    """
    return as_matrix(
        _soft_match(
            weighted_match_features(case)[NEAR_BLANK], references(case), len(case.mentions), case.size
        )
    )


@template(_SENTENCE_RELEVANCE, needs=[WordVectors])
@per_question
def sentence_relevance(case: Case) -> Floats:
    """The share of the question's IDF found in the candidate's best sentence, beside it, and in all of them."""
    found = matches(case)
    scores = _sentence_scores(question_terms(case), found.words, found.similarity, found.bounds)
    better = len(scores) - np.sort(scores).searchsorted(scores * _TIED, "right")
    overlaps = weighted_match_features(case)[BY_IDF]
    return as_matrix(_relevance(overlaps, case.mentions, case.size, better))


@template(_EXACT_MATCH, needs=[Vocabulary])
def exact_match(case: Case) -> Floats:
    """The length, and the summed IDF, of the run of words that a mention shares with the blank."""
    return case.best(exact_runs(case)[: len(case.mentions)])


@per_question
def exact_runs(case: Case) -> Floats:
    return as_matrix(_exact_runs(case.tokens, references(case), case.asked, question_terms(case), case.blank))


@per_question
def word_weights(case: Case) -> Floats:
    """Four weightings of the question's words: IDF near the blank and IDF, each summing to 1; then two unscaled."""
    return _word_weights(question_terms(case), case.blank)


@per_question
def weighted_match_features(case: Case) -> Floats:
    """The match_features summed over the question's words, indexed by weighting, reference and feature."""
    return weigh_match_features(word_weights(case), match_features(case))


@kernel
def weigh_match_features(weights: Floats, match_features: Ints) -> Floats:
    flat = match_features.reshape(len(match_features), -1)
    sums = np.zeros((weights.shape[1], flat.shape[1]), np.float32)
    for word in range(len(flat)):
        values = flat[word]
        for weighting in range(len(sums)):
            weight, row = weights[word, weighting] / np.float32(FULL), sums[weighting]
            for place in range(len(values)):
                row[place] += weight * np.float32(values[place])
    return sums.reshape(len(sums), -1, MATCH_FEATURES)


@kernel
def _word_weights(terms: Terms, blank: int) -> Floats:
    weights = np.zeros((len(terms), 4), np.float32)
    for index, term in enumerate(terms):
        if index != blank:
            distance = abs(index - blank)
            weights[index, NEAR_BLANK] = weights[index, NEAR_UNSCALED] = term.idf / (1 + distance) ** 0.7 / 8
            weights[index, BY_IDF], weights[index, ADJACENT] = term.idf, 0.5 / distance**1.5
    for weighting in (NEAR_BLANK, BY_IDF):
        total = np.float32(0)
        for row in weights:
            total += row[weighting]
        for row in weights:
            row[weighting] /= max(total, np.float32(1e-6))
    return weights


@kernel
def _soft_match(near: Floats, references: Mentions, mentions: int, size: int) -> Records:
    columns = np.zeros(size, _SOFT_MATCH)
    for number, reference in enumerate(references):
        row, found = columns[reference.candidate], near[number]
        if number < mentions:
            row.directional = max(row.directional, found[alignment.DIRECTIONAL])
            row.aligned = max(row.aligned, found[alignment.ALIGNED])
            row.opposite = max(row.opposite, found[alignment.OPPOSITE])
            row.unblocked = max(row.unblocked, found[alignment.UNBLOCKED])
            row.phrase = max(row.phrase, found[alignment.PHRASE])
            row.share = max(row.share, found[alignment.SHARE])
            row.squares += found[alignment.DIRECTIONAL] ** 2
        else:
            row.at_pronoun = max(row.at_pronoun, found[alignment.DIRECTIONAL])
    return columns


@kernel
def _sentence_scores(terms: Terms, words: Ints, similarity: Floats, bounds: Ints) -> Floats:
    scores, best_of_word = np.zeros(len(bounds) - 1, np.float32), np.zeros(len(terms), np.float32)
    for sentence in range(len(scores)):
        best_of_word[:] = 0
        for match in range(bounds[sentence], bounds[sentence + 1]):
            gain = max(similarity[match] - best_of_word[words[match]], np.float32(0))
            best_of_word[words[match]] += gain
            scores[sentence] += gain * terms[words[match]].idf
    return scores


@kernel
def _relevance(overlaps: Floats, mentions: Mentions, size: int, better: Ints) -> Records:
    """`better` counts, for each sentence, those with a higher score."""
    columns = np.zeros(size, _SENTENCE_RELEVANCE)
    for row in columns:
        row.rank = len(better)
    for number, mention in enumerate(mentions):
        row, found = columns[mention.candidate], overlaps[number]
        row.best, row.same_stems = (
            max(row.best, found[alignment.IN_SENTENCE]),
            max(row.same_stems, found[alignment.SAME_STEM]),
        )
        row.rank = min(row.rank, better[mention.sentence])
        row.before, row.after = (
            max(row.before, found[alignment.SENTENCE_BEFORE]),
            max(row.after, found[alignment.SENTENCE_AFTER]),
        )
        row.all_sentences = found[alignment.ANY_REFERENCE]
    return columns


@kernel
def _exact_runs(tokens: Tokens, references: Mentions, asked: Tokens, terms: Terms, blank: int) -> Records:
    columns = np.zeros(len(references), _EXACT_MATCH)
    for number, reference in enumerate(references):
        if reference.sentence >= 0:
            left = matching_run(tokens, reference.start, asked, blank, -1)
            right = matching_run(tokens, reference.end - 1, asked, blank, 1)
            columns[number].left, columns[number].right, columns[number].both = left, right, left + right
            for index in range(blank - left, blank + right + 1):
                columns[number].idf += terms[index].idf
    return columns
