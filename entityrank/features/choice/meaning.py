"""What matching misses: negation, numbers, the passage's topic, and the options beside each other."""

import re
from functools import cache

import numpy as np

from entityrank._runtime.hashes import word_hash
from entityrank.candidates.case import Case, per_passage
from entityrank.features.choice.matches import by_sentence
from entityrank.features.choice.words import option_tokens, passage_vectors, spoken, words_of
from entityrank.features.statistics.vocabulary import passage_terms
from entityrank.features.statistics.word_vectors import WordVectors
from entityrank.features.template import template
from entityrank.text import arrays
from entityrank.text.arrays import Bools, Floats, Ints, Tokens
from entityrank.text.languages import get_language

_NUMBER = re.compile(r"\d{1,12}(?:\.\d{1,6})?")
_MOST_NUMBERS = 60


@template(["question", "option", "sentence", "conflict", "signed_match"], needs=[WordVectors])
def negation(case: Case) -> Floats:
    """Whether the question, the option and their best sentence are negated; whether an odd number are; and the
    match, turned round where the question asks for what the passage does not say."""
    words, sentences = words_of(case), by_sentence(case)
    negated = np.logical_or.reduceat(_among(case, case.tokens, "negations"), case.passage.bounds[:-1])
    question, options = words.asked @ sentences, words.offered @ sentences
    joint = options * (0.3 + question)
    asks = np.full(case.size, _among(case, case.asked, "negations").any())
    offers = np.array([_among(case, option, "negations").any() for option in option_tokens(case)])
    says = negated[joint.argmax(axis=1)]
    sign = -1 if asks[0] and not negated[question.argmax()] else 1
    return np.column_stack([asks, offers, says, asks ^ offers ^ says, sign * joint.max(axis=1)])


@template(["has_number", "stated", "derived", "middle"])
def option_numbers(case: Case) -> Floats:
    """Whether the option's first number is in the passage, or is the sum, difference or product of two there or in
    the question; and whether other options lie on both sides of it."""
    stated = _passage_numbers(case)
    known = np.array([*_numbers(case.question.text), *stated][:_MOST_NUMBERS])
    first, second = (known[places] for places in np.triu_indices(len(known), 1))
    derived = np.concatenate([first + second, np.abs(first - second), first * second])
    values = np.array([next(iter(_numbers(candidate.name)), np.nan) for candidate in case.candidates])
    middle = (values[:, None] > values).any(axis=1) & (values[:, None] < values).any(axis=1)
    return np.column_stack([~np.isnan(values), np.isin(values, stated), np.isin(values, derived), middle])


@template(["passage", "opening", "ending", "question", "uses", "spread", "echo"], needs=[WordVectors])
def option_topic(case: Case) -> Floats:
    """The cosine of the option with the passage, its first and last fifths, and the question; how often and how
    widely the passage uses its words; and the share of it that the question already has."""
    words, tokens = words_of(case), passage_vectors(case) * passage_terms(case)["idf"][:, None]
    fifth = len(tokens) // 5 + 1
    parts = [each.sum(axis=0) for each in (tokens, tokens[:fifth], tokens[-fifth:])]
    cosines = _option_vectors(case) @ _unit(np.array([*parts, words.asked @ words.vectors])).T
    uses, spread = np.log1p(words.same.sum(axis=1)), by_sentence(case).mean(axis=1)
    echo = words.in_option @ (words.idf * (words.asked > 0)) / (words.in_option @ words.idf).clip(1e-6)
    return np.column_stack([cosines, words.offered @ uses, words.offered @ spread, echo])


@template(
    ["words", "letters", "idf", "names", "most_shared", "mean_shared", "most_alike", "mean_alike"],
    needs=[WordVectors],
)
def option_rivals(case: Case) -> Floats:
    """The option's length, rarity and capitals; and its likeness to the others, by shared stems and by cosine."""
    words, options, vectors = words_of(case), option_tokens(case), _option_vectors(case)
    weighted = words.in_option * words.idf
    shared = weighted @ words.in_option.T
    jaccard = shared / (shared.diagonal()[:, None] + shared.diagonal() - shared).clip(1e-6)
    likeness = []
    for matrix in (jaccard, vectors @ vectors.T):
        np.fill_diagonal(matrix, 0)
        likeness += [matrix.max(axis=1), matrix.sum(axis=1) / max(case.size - 1, 1)]
    lengths = np.array(list(map(len, options)))
    capitals = [np.count_nonzero(option["traits"][1:] & arrays.CAPITAL) for option in options]
    letters = [len(candidate.name) for candidate in case.candidates]
    return np.column_stack([lengths, letters, weighted.sum(axis=1) / lengths.clip(1), capitals, *likeness])


@template(["word", "words", "has_blank", "in_passage", "best_sentence", "quotes"], needs=[WordVectors])
def question_kind(case: Case) -> Floats:
    """The same for every option: which question word is used, and how much of the question the passage holds."""
    words, sentences, blank = words_of(case), by_sentence(case), case.asked[case.blank]
    used = case.asked["word"][:, None] == _hashes(case.passage.language, "question_words")
    row = (
        1 + used.nonzero()[1][0] if used.any() else 0,
        len(spoken(case.asked)),
        blank["end"] > blank["start"],
        words.asked @ sentences.max(axis=1),
        (words.asked @ sentences).max(),
        (case.asked["traits"] & arrays.QUOTED).any(),
    )
    return np.tile(np.array(row, np.float32), (case.size, 1))


def _option_vectors(case: Case) -> Floats:
    words = words_of(case)
    return _unit((words.in_option * words.idf) @ words.vectors)


def _unit(rows: np.ndarray) -> Floats:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-6)


def _among(case: Case, tokens: Tokens, word_list: str) -> Bools:
    return (tokens["word"][:, None] == _hashes(case.passage.language, word_list)).any(axis=1)


@cache
def _hashes(language: str, word_list: str) -> Ints:
    return np.array([word_hash(word) for word in getattr(get_language(language), word_list)], np.int64)


@per_passage
def _passage_numbers(case: Case) -> list[float]:
    return _numbers(case.passage.text)


def _numbers(text: str) -> list[float]:
    return list(map(float, _NUMBER.findall(re.sub(r"(?<=\d),(?=\d{3})", "", text))))
