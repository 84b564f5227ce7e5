"""Parse trees, and the paths through them."""

from collections import defaultdict
from functools import cached_property

import numpy as np

from entityrank._runtime.jit import kernel
from entityrank.text.arrays import Arcs, Ints
from entityrank.text.grammar import LABELS, PLAIN_ROLE, SAME_ROLE, TAGS

_HASH_MASK = (1 << 40) - 1


Links = tuple[Ints, Ints, Ints]


class ParseTree:
    """The parse of one or more sentences. Each array has an entry for each token, and a last one for no token.

    A root is its own head, and a subtree is `[left, right)`. `roles` are the labels that a path passes, and 0 for
    conjuncts and appositions. `links` is the tree as `path` takes it.
    """

    def __init__(self, arcs: Arcs) -> None:
        parsed = np.flatnonzero(arcs["label"])  # most of a long passage is not
        self.tags, self.labels = np.zeros((2, len(arcs) + 1), np.int64)
        self.tags[parsed], self.labels[parsed] = (
            TAGS.number(arcs["tag"][parsed]),
            LABELS.number(arcs["label"][parsed]),
        )
        self.heads = np.arange(len(arcs) + 1)
        self.heads[:-1] += arcs["head"]
        self.roles = np.where(SAME_ROLE[self.labels], 0, PLAIN_ROLE[self.labels] + 1)
        self.depths, self.left, self.right = _subtrees(self.heads)
        self.links: Links = self.heads, self.depths, self.roles

    @cached_property
    def children(self) -> dict[int, list[int]]:
        children, places = defaultdict(list), np.flatnonzero(self.depths)
        for place, head in zip(places.tolist(), self.heads[places].tolist(), strict=True):
            children[head].append(place)
        return children

    def label(self, place: int) -> str:
        return LABELS.names[self.labels[place]]

    def below(self, heads: list[int], *labels: str) -> list[int]:
        """The dependents of these words that have one of these labels."""
        return [child for head in heads for child in self.children[head] if self.label(child) in labels]

    def with_peers(self, places: list[int]) -> list[int]:
        """With their conjuncts and appositions, which play the same part."""
        return places and places + self.with_peers(self.below(places, "conj", "appos"))


@kernel
def path(links: Links, origin: int, goal: int) -> tuple[int, int, int, int]:
    """The steps up and then down between two words of a sentence; a hash of their roles; and of the first's."""
    heads, depths, roles = links
    up = down = climb = descent = first = last = 0
    while origin != goal and depths[origin] + depths[goal] > 0:
        if depths[origin] >= depths[goal]:
            if roles[origin]:
                up, climb = up + 1, (climb * 67 + roles[origin]) & _HASH_MASK
                first = first or roles[origin]
            origin = heads[origin]
        else:
            if roles[goal]:
                down, descent = down + 1, (descent * 67 + roles[goal]) & _HASH_MASK
                last = roles[goal]
            goal = heads[goal]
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
