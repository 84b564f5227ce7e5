"""A passage's mentions as spans of its parsed sentences."""

from functools import cached_property

import numpy as np

from entityrank.candidates.annotation import Question
from entityrank.candidates.case import Case, per_question
from entityrank.text import grammar
from entityrank.text.arrays import Ints
from entityrank.text.trees import ParseTree

_TYPE_NUMBERS = {name: number for number, name in enumerate(grammar.ENTITY_TYPES.names)}
# Models with the finder `phrases`, whose questions are plain `Question`s, learnt no later type.
_VERSION_1_TYPE_NUMBERS = dict(list(_TYPE_NUMBERS.items())[: _TYPE_NUMBERS["RANGE"]])
_ROOT_BITS = 32


def mentioned_sentences(case: Case) -> list[int]:
    return sorted(set(case.mentions["sentence"].tolist()))


class Spans:
    """An entry for each mention. It covers `[start, end)`; `first` is after its article, and `root` its head.

    `previous`, `following` and `governor` are tokens of its sentence, or -1. Arrays with an entry for each
    token have one more at the end, so that -1 finds nothing.
    """

    def __init__(self, case: Case) -> None:
        self.tokens = np.zeros(len(case.tokens) + 1, case.tokens.dtype)
        self.tokens[:-1] = case.tokens
        self.traits = self.tokens["traits"]
        self.tree = ParseTree(case.passage_arcs(mentioned_sentences(case)))
        self.is_article = grammar.ARTICLES.number(self.tokens["word"]) > 0
        self.candidate, self.sentence = case.mentions["candidate"], case.mentions["sentence"]
        bounds = case.passage.bounds.astype(np.int64)
        self.opening, self.closing = bounds[self.sentence], bounds[self.sentence + 1]
        self.start = case.mentions["start"].astype(np.int64)
        self.end = np.minimum(case.mentions["end"], self.closing)
        self.first = self.start + (self.is_article[self.start] & (self.end - self.start > 1))
        self.last, self.length = self.end - 1, self.end - self.first
        self.previous = np.where(self.start > self.opening, self.start - 1, -1)
        self.following = np.where(self.end < self.closing, self.end, -1)
        self._edges = np.column_stack([self.first, self.end]).ravel()
        heights = (-self.tree.depths << _ROOT_BITS) + np.arange(len(self.tokens))
        self.root = self.greatest(heights) & ((1 << _ROOT_BITS) - 1)
        numbers = _VERSION_1_TYPE_NUMBERS if type(case.question) is Question else _TYPE_NUMBERS
        self.kind = np.array([numbers.get(c.kind, 0) for c in case.candidates], np.int64)[self.candidate]

    def total(self, values: np.ndarray) -> np.ndarray:
        """From a value for each token, the sum within each span."""
        return between(values, self.first, self.end)

    def greatest(self, values: np.ndarray) -> np.ndarray:
        return np.maximum.reduceat(values, self._edges)[::2]

    def above(self, tokens: Ints) -> Ints:
        heads = self.tree.heads[tokens]
        return np.where((heads == tokens) | (tokens < 0), -1, heads)

    @cached_property
    def agent(self) -> Ints:
        """The root, or the word whose part it plays as a conjunct or an apposition."""
        agent = self.root
        while (shares := grammar.SAME_ROLE[self.tree.labels[agent]] & (self.above(agent) >= 0)).any():
            agent = np.where(shares, self.tree.heads[agent], agent)
        return agent

    @cached_property
    def governor(self) -> Ints:
        return self.above(self.agent)

    @cached_property
    def entity_at(self) -> Ints:
        """For each token, the longest mention with a kind that covers it, or -1."""
        entity_at = np.full(len(self.tokens), -1)
        entities = np.flatnonzero((self.kind > 0) & (self.kind != _TYPE_NUMBERS["REASON"]))
        for number in entities[np.argsort(self.length[entities], kind="stable")].tolist():
            entity_at[self.first[number] : self.end[number]] = number
        return entity_at

    @cached_property
    def kind_at(self) -> Ints:
        return np.append(self.kind, 0)[self.entity_at]


@per_question
def spans_of(case: Case) -> Spans:
    return Spans(case)


def between(values: np.ndarray, start: Ints, end: Ints) -> np.ndarray:
    """The sum of each slice of `values`."""
    sums = np.zeros(len(values) + 1)
    values.cumsum(out=sums[1:])
    return sums[end] - sums[start]
