"""Soft and directional matching of the question's words around a candidate, and the relevance of its sentences."""

import numpy as np

from entityrank.candidates.case import Case, per_question
from entityrank.corpus.vectors import WordVectors
from entityrank.corpus.vocabulary import Terms, Vocabulary, question_terms
from entityrank.templates.cloze import alignment
from entityrank.templates.cloze.alignment import FULL, SIGNALS, matches, signals
from entityrank.templates.cloze.references import sites
from entityrank.templates.context import matching_run
from entityrank.templates.declaring import template
from entityrank.text.arrays import Floats, Ints, Mentions, Tokens
from entityrank.text.kernels import kernel

_NEAR_SIGNALS = np.array(
    [
        alignment.DIRECTIONAL,
        alignment.ALIGNED,
        alignment.OPPOSITE,
        alignment.UNBLOCKED,
        alignment.PHRASE,
        alignment.SHARE,
    ]
)


@template(
    ["directional", "aligned", "opposite", "unblocked", "phrase", "share", "squares", "at_pronoun"],
    needs=[WordVectors],
)
@per_question
def soft_match(case: Case) -> Floats:
    """Each signal's mean over the question's words, weighted by IDF and nearness to the blank; best mention.

    `squares` sums the squared directional match over mentions; `at_pronoun` is its best at a pronoun.
    """
    return _soft_match(weighted_signals(case)[0], sites(case), len(case.mentions), case.size)


@template(["best", "same_stems", "rank", "before", "after", "all_sentences"], needs=[WordVectors])
@per_question
def sentence_relevance(case: Case) -> Floats:
    """The share of the question's IDF found in the candidate's best sentence, beside it, and in all of them."""
    found = matches(case)
    overlaps = weighted_signals(case)[1]
    return _relevance(overlaps, sites(case), len(case.mentions), case.size, question_terms(case), *found[1:])


@template(["left", "right", "both", "idf"], needs=[Vocabulary])
def exact_match(case: Case) -> Floats:
    """The length, and the summed IDF, of the run of words that a mention shares with the blank."""
    return case.best(exact_runs(case)[: len(case.mentions)])


@per_question
def exact_runs(case: Case) -> Floats:
    return _exact_runs(case.tokens, sites(case), case.asked, question_terms(case), case.blank)


@per_question
def word_weights(case: Case) -> Floats:
    """Four weightings of the question's words: IDF near the blank and IDF, each summing to 1; then two unscaled."""
    return _word_weights(question_terms(case), case.blank)


@per_question
def weighted_signals(case: Case) -> Floats:
    """The signals summed over the question's words, indexed by weighting, site and signal."""
    return weigh_signals(word_weights(case), signals(case))


@kernel
def weigh_signals(weights: Floats, signals: Ints) -> Floats:
    flat = signals.reshape(len(signals), -1)
    sums = np.zeros((weights.shape[1], flat.shape[1]), np.float32)
    for word in range(len(flat)):
        values = flat[word]
        for weighting in range(len(sums)):
            weight, row = weights[word, weighting] / np.float32(FULL), sums[weighting]
            for place in range(len(values)):
                row[place] += weight * np.float32(values[place])
    return sums.reshape(len(sums), -1, SIGNALS)


@kernel
def _word_weights(terms: Terms, blank: int) -> Floats:
    weights = np.zeros((len(terms), 4), np.float32)
    for index, term in enumerate(terms):
        if index != blank:
            distance = abs(index - blank)
            weights[index, 0] = weights[index, 2] = term.idf / (1 + distance) ** 0.7 / 8
            weights[index, 1], weights[index, 3] = term.idf, 0.5 / distance**1.5
    for weighting in range(2):
        weights[:, weighting] /= max(weights[:, weighting].sum(), np.float32(1e-6))
    return weights


@kernel
def _soft_match(near: Floats, sites: Mentions, mentions: int, size: int) -> Floats:
    columns = np.zeros((size, len(_NEAR_SIGNALS) + 2), np.float32)
    for number, site in enumerate(sites):
        row, directional = columns[site.candidate], near[number, alignment.DIRECTIONAL]
        if number < mentions:
            for column, signal in enumerate(_NEAR_SIGNALS):
                row[column] = max(row[column], near[number, signal])
            row[-2] += directional * directional
        else:
            row[-1] = max(row[-1], directional)
    return columns


@kernel
def _relevance(
    overlaps: Floats,
    sites: Mentions,
    mentions: int,
    size: int,
    terms: Terms,
    words: Ints,
    similarity: Floats,
    bounds: Ints,
) -> Floats:
    sentence_scores = np.zeros(len(bounds) - 1, np.float32)
    best_of_word = np.empty(len(terms), np.float32)
    for sentence in range(len(sentence_scores)):
        best_of_word[:] = 0
        for match in range(bounds[sentence], bounds[sentence + 1]):
            gain = max(similarity[match] - best_of_word[words[match]], np.float32(0))
            best_of_word[words[match]] += gain
            sentence_scores[sentence] += gain * terms[words[match]].idf
    ascending = np.sort(sentence_scores)
    columns = np.zeros((size, 6), np.float32)
    columns[:, 2] = len(ascending)
    for number in range(mentions):
        row, found = columns[sites[number].candidate], overlaps[number]
        better = len(ascending) - np.searchsorted(
            ascending, sentence_scores[sites[number].sentence], side="right"
        )
        row[0], row[1] = max(row[0], found[alignment.IN_SENTENCE]), max(row[1], found[alignment.SAME_STEM])
        row[2] = min(row[2], better)
        row[3], row[4] = (
            max(row[3], found[alignment.SENTENCE_BEFORE]),
            max(row[4], found[alignment.SENTENCE_AFTER]),
        )
        row[5] = found[alignment.ANY_SITE]
    return columns


@kernel
def _exact_runs(tokens: Tokens, sites: Mentions, asked: Tokens, terms: Terms, blank: int) -> Floats:
    runs = np.zeros((len(sites), 4), np.float32)
    for number, site in enumerate(sites):
        if site.sentence >= 0:
            left = matching_run(tokens, site.start, asked, blank, -1)
            right = matching_run(tokens, site.end - 1, asked, blank, 1)
            runs[number, 0], runs[number, 1], runs[number, 2] = left, right, left + right
            for index in range(blank - left, blank + right + 1):
                runs[number, 3] += terms[index].idf
    return runs
