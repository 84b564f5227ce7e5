"""The words of the question and of each option, and how well each token of the passage matches them."""

from typing import NamedTuple

import numpy as np

from entityrank._runtime.jit import kernel
from entityrank._runtime.limits import MOST_OPTIONS, check_count
from entityrank.candidates.case import Case, per_passage, per_question
from entityrank.features.statistics.vocabulary import Vocabulary, passage_terms
from entityrank.features.statistics.word_vectors import WordVectors
from entityrank.text import arrays
from entityrank.text.arrays import NAME, Bools, Floats, Ints, Tokens
from entityrank.text.tokens import tokenize_phrase

_LEAST_COSINE, _SYNONYM = 0.45, 0.8
_STOP_WEIGHT = 0.4
_PRONOUN_LIKENESS = 0.7


class WordBag(NamedTuple):
    """An entry for each distinct stem. `same` and `alike` have a column for each token of the passage.

    `asked` holds the question's weights, and `offered` a row of them for each option; each sums to 1, or to 0
    if nothing is left. An option's words count less if other options have them, and not at all if the question does.
    """

    tokens: Tokens
    same: Bools
    alike: Floats
    asked: Floats
    offered: Floats
    in_option: Bools
    idf: Floats
    vectors: Floats


@per_question
def option_tokens(case: Case) -> list[Tokens]:
    phrases = (
        tokenize_phrase(c.name, case.passage.tokenized, case.passage.language) for c in case.candidates
    )
    return list(map(spoken, phrases))


def spoken(tokens: Tokens) -> Tokens:
    return tokens[tokens["traits"] & (arrays.PUNCTUATION | arrays.BLANK) == 0]


@per_question
def words_of(case: Case) -> WordBag:
    check_count(case.size, MOST_OPTIONS, "a multiple-choice question", "options", "give fewer")
    texts = [spoken(case.asked), *option_tokens(case)]
    joined = np.concatenate(texts)
    _, firsts, numbers = np.unique(joined["stem"], return_index=True, return_inverse=True)
    tokens, holds = joined[firsts], np.zeros((len(texts), len(firsts)), np.bool_)
    holds[np.repeat(np.arange(len(texts)), list(map(len, texts))), numbers] = True
    terms, unit = case.component(Vocabulary).look_up(tokens), case.component(WordVectors).unit
    is_stop, vectors = tokens["traits"] & arrays.STOP > 0, unit[terms["term"]]
    same = tokens["stem"][:, None] == case.tokens["stem"]
    alike = (vectors @ passage_vectors(case).T - _LEAST_COSINE).clip(0) * (_SYNONYM / (1 - _LEAST_COSINE))
    alike[tokens["traits"] & (arrays.STOP | arrays.NUMBER) > 0] = 0
    pronouns, names = _pronouns(case)
    alike[:, pronouns] = _PRONOUN_LIKENESS * same[:, names]
    # A word that the passage repeats says less of where to look.
    weights = terms["idf"] * np.where(is_stop, _STOP_WEIGHT, 1)
    asked = holds[0] * weights / same.sum(axis=1).clip(1) ** 0.4
    offered = holds[1:] * ~holds[0] * weights / holds[1:].sum(axis=0).clip(1) ** 2
    alike = np.maximum(alike, same).astype(np.float32)
    return WordBag(tokens, same, alike, shares(asked), shares(offered), holds[1:], weights, vectors)


@per_passage
def passage_vectors(case: Case) -> Floats:
    is_content = case.tokens["traits"] & arrays.NOT_CONTENT == 0
    return case.component(WordVectors).unit[passage_terms(case)["term"] * is_content]


def shares(weights: np.ndarray) -> Floats:
    return (weights / weights.sum(axis=-1, keepdims=True).clip(1e-6)).astype(np.float32)


@per_passage
def _pronouns(case: Case) -> tuple[Ints, Ints]:
    """Each `he` or `she`, and the name that it likely means: the first of the last sentence that has one."""
    return _antecedents(case.tokens, passage_terms(case)["symbol"] == NAME)


@kernel
def _antecedents(tokens: Tokens, is_name: Bools) -> tuple[Ints, Ints]:
    names, name = np.full(len(tokens), -1), -1
    for place, token in enumerate(tokens):
        if token.traits & arrays.PRONOUN:
            names[place] = name
        elif is_name[place] and (name < 0 or tokens[name].sentence < token.sentence):
            name = place
    pronouns = np.flatnonzero(names >= 0)
    return pronouns, names[pronouns]
