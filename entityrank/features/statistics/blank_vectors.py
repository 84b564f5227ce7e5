"""A ridge regression from the words around a blank to the word in it, in the spaCy pipeline's vectors.

Those vectors know many more words than a small training text does.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Self

import numpy as np

from entityrank.candidates.case import Case, per_passage, per_question
from entityrank.data.example import ENTITY_MARKER
from entityrank.data.splits import FOLDS
from entityrank.errors import InputError
from entityrank.features.statistics.component import Component, Corpus, TrainingExample
from entityrank.text.arrays import Floats, is_content, spellings
from entityrank.text.spacy_pipeline import load_vocabulary

NEIGHBOURS = (-2, -1, 1, 2)
_PENALTY = 30.0


@cache
def _mean_vector(pipeline: str) -> Floats:
    vectors = np.asarray(load_vocabulary(pipeline).vectors.data)
    if not vectors.size:
        raise InputError(f"the pipeline {pipeline} has no word vectors; choose a medium or large one")
    return vectors.mean(axis=0)


def vectors_of(words: list[str], pipeline: str) -> Floats:
    """Centred and of length 1. An unknown word borrows its last letter's, and is otherwise zero."""
    table, mean = load_vocabulary(pipeline).vectors, _mean_vector(pipeline)
    words = [" " if ENTITY_MARKER.fullmatch(w) else w.encode(errors="replace").decode() for w in words]
    whole, last = (np.asarray(table.find(keys=keys)) for keys in (words, [word[-1:] for word in words]))
    rows = np.where(whole >= 0, whole, last).astype(np.int64)
    vectors = (np.asarray(table.data)[rows] - mean) * (rows >= 0)[:, None]
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)


@per_passage
def name_vectors(case: Case) -> Floats:
    return vectors_of([candidate.name for candidate in case.candidates], case.pipeline)


@per_question
def asked_vectors(case: Case) -> Floats:
    words = spellings(case.question.text, case.asked)
    words[case.blank] = " "
    return vectors_of(words, case.pipeline)


@per_question
def blank_context(case: Case) -> Floats:
    """A row for each of the `NEIGHBOURS`, and one for the question's content words."""
    vectors = asked_vectors(case)
    near = np.pad(vectors, ((2, 2), (0, 0)))[np.add(NEIGHBOURS, case.blank + 2)]
    content = vectors[is_content(case.asked)]
    return np.vstack([near, content.sum(axis=0) / max(len(content), 1) ** 0.5]).astype(np.float32)


@dataclass(frozen=True, eq=False)
class BlankVectors(Component):
    """`weights` has a row for each number of `blank_context`, and last the usual answer's vector."""

    name = "blank_vectors"
    cross_fitted = True
    uses_pipeline = True

    weights: Floats

    @classmethod
    def fit(cls, corpus: Corpus) -> list[Self]:
        products = sum(corpus.map(_products, "Relating blanks to answers"))
        whole = np.sum(products, axis=0)
        return [cls(_solved(part)) for part in (whole, *(whole - products))]

    @cached_property
    def wide(self) -> Floats:
        return self.weights.astype(np.float32)


def _products(examples: list[TrainingExample]) -> np.ndarray:
    """For each fold, the inputs' products with the inputs and the answer."""
    width = blank_context(examples[0].case).shape[1]
    inputs = (len(NEIGHBOURS) + 1) * width + 1
    rows: list[list[Floats]] = [[] for _ in range(FOLDS)]
    for case, right, _, fold in examples:
        if right.any():
            rows[fold].append(np.hstack([blank_context(case).ravel(), 1, name_vectors(case)[right.argmax()]]))
    matrices = (np.array(each, np.float32).reshape(-1, inputs + width) for each in rows)
    return np.array([matrix[:, :inputs].T @ matrix for matrix in matrices], np.float64)


def _solved(products: np.ndarray) -> Floats:
    inputs = len(products)
    return np.linalg.solve(products[:, :inputs] + _PENALTY * np.eye(inputs), products[:, inputs:]).astype(
        np.float16
    )
