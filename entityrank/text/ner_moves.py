"""The greedy search of spaCy's entity recogniser, on its own weights. spaCy's takes longer than its network does.

Outside an entity, the best move depends on the token alone, so all tokens are scored at once. Inside one, only two
moves are valid, and all the entities that might begin grow together.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from entityrank.text.arrays import Floats, Ints

_TOKEN, _FIRST, _PREVIOUS = range(
    3
)  # what a state reads: the next token; and an open entity's first and last


def entities_of(recognizer: Any, docs: Sequence[Any]) -> list[list[tuple[int, int, str]]]:
    """For docs that have tokens and nothing more: each one's entities, by first token, the one after, and label."""
    encoder, lower, upper = map(recognizer.model.get_ref, ("tok2vec", "lower", "upper"))
    parts = lower.predict(encoder.predict(docs))
    absent, parts, bias = parts[0], parts[1:], lower.get_param("b")
    names = list(map(recognizer.moves.get_class_name, range(recognizer.moves.n_moves)))
    kinds, labels = np.array([name[0] for name in names]), [name[2:] for name in names]

    def scores(sums: Floats) -> Floats:
        pieces = np.moveaxis(sums + bias, -1, 0)
        return np.maximum.reduce(list(pieces)) @ upper.get_param("W").T + upper.get_param("b")

    ends = np.cumsum(list(map(len, docs)))
    is_last = np.isin(np.arange(len(parts)), ends - 1)
    is_word = np.concatenate([doc.to_array("IS_SPACE") for doc in docs]) == 0
    may_open = np.outer(is_word & ~is_last, kinds == "B") | np.outer(
        is_word, (kinds == "U") & (np.array(labels) != "")
    )
    outside = scores(parts[:, _TOKEN] + absent[_FIRST] + absent[_PREVIOUS])
    moves = np.where(may_open | (kinds == "O"), outside, -np.inf).argmax(axis=1)
    starts = np.flatnonzero(kinds[moves] != "O")
    goes_on, closes = (_moves_like(names, kind)[moves[starts]] for kind in "IL")
    lasts, growing = starts.copy(), np.flatnonzero(kinds[moves[starts]] == "B")
    while len(growing):
        lasts[growing] += 1
        at, rows = lasts[growing], np.arange(len(growing))
        inside = scores(parts[at, _TOKEN] + parts[starts[growing], _FIRST] + parts[at - 1, _PREVIOUS])
        growing = growing[(inside[rows, goes_on[growing]] >= inside[rows, closes[growing]]) & ~is_last[at]]

    found: list[list[tuple[int, int, str]]] = [[] for _ in docs]
    owners, firsts, taken = ends.searchsorted(starts, "right").tolist(), [0, *ends.tolist()], 0
    for start, last, owner in zip(starts.tolist(), lasts.tolist(), owners, strict=True):
        if start >= taken:
            taken = last + 1
            found[owner].append((start - firsts[owner], taken - firsts[owner], labels[moves[start]]))
    return found


def _moves_like(names: list[str], kind: str) -> Ints:
    """For each move, that of this kind with the same label."""
    numbers = {name: number for number, name in enumerate(names)}
    return np.array([numbers.get(kind + name[1:], 0) for name in names])
