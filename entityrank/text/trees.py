"""Parses as arrays, and the paths through them."""

from typing import NamedTuple

import numpy as np

from entityrank._runtime.jit import kernel
from entityrank.text.arrays import Arcs, Ints
from entityrank.text.grammar import LABELS, PLAIN_ROLE, SAME_ROLE, TAGS

_HASH_MASK = (1 << 40) - 1


class Forest(NamedTuple):
    """An entry for each token, and a last one that stands for no token. A subtree is `[left, right)`.

    `roles` are the labels that a path passes, and 0 for conjuncts and appositions.
    """

    tags: Ints
    labels: Ints
    roles: Ints
    heads: Ints
    depths: Ints
    left: Ints
    right: Ints


def forest_of(arcs: Arcs) -> Forest:
    parsed = np.flatnonzero(arcs["label"])  # most of a long passage is not
    (tags, labels), heads = np.zeros((2, len(arcs) + 1), np.int64), np.arange(len(arcs) + 1)
    tags[parsed], labels[parsed] = TAGS.number(arcs["tag"][parsed]), LABELS.number(arcs["label"][parsed])
    heads[:-1] += arcs["head"]
    roles = np.where(SAME_ROLE[labels], 0, PLAIN_ROLE[labels] + 1)
    return Forest(tags, labels, roles, heads, *_subtrees(heads))


@kernel
def path(forest: Forest, origin: int, goal: int) -> tuple[int, int, int, int]:
    """The steps up and then down between two words of a sentence; a hash of their roles; and of the first's."""
    up = down = climb = descent = first = last = 0
    while origin != goal and forest.depths[origin] + forest.depths[goal] > 0:
        if forest.depths[origin] >= forest.depths[goal]:
            if forest.roles[origin]:
                up, climb = up + 1, (climb * 67 + forest.roles[origin]) & _HASH_MASK
                first = first or forest.roles[origin]
            origin = forest.heads[origin]
        else:
            if forest.roles[goal]:
                down, descent = down + 1, (descent * 67 + forest.roles[goal]) & _HASH_MASK
                last = forest.roles[goal]
            goal = forest.heads[goal]
    return up, down, 1 + climb * 1_000_003 + descent, first or -last


@kernel
def _subtrees(heads: Ints) -> tuple[Ints, Ints, Ints]:
    depths, left, right = np.zeros_like(heads), np.arange(len(heads)), np.arange(1, len(heads) + 1)
    for place in range(len(heads)):
        above = place
        while heads[above] != above:
            above = heads[above]
            depths[place] += 1
            left[above], right[above] = min(left[above], place), max(right[above], place + 1)
    return depths, left, right
