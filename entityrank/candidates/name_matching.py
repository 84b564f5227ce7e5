"""Where given candidates are mentioned. It needs neither spaCy nor numba, so the neural readers use it too."""

from collections.abc import Callable, Hashable, Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from entityrank.data.example import Candidate

Words = tuple[Hashable, ...]  # strings, or their hashes
Found = list[tuple[int, int, int]]  # candidate, start and end, in tokens


class NameMatcher:
    """`names` gives each name's candidate, its words as written, and its words in lower case.

    At each place the longest name wins, then one in the same case, then the first.

    >>> matcher = NameMatcher([(0, ("Bo",), ("bo",)), (1, ("Bo", "Lee"), ("bo", "lee"))])
    >>> matcher.find(["BO", "met", "Bo", "Lee"], ["bo", "met", "bo", "lee"])
    [(0, 0, 1), (1, 2, 4)]
    """

    def __init__(self, names: Iterable[tuple[int, Words, Words]]) -> None:
        self._as_written: dict[Words, int] = {}
        self._in_any_case: dict[Words, int] = {}
        self._longest: dict[Hashable, int] = {}  # by first word
        for candidate, forms, words in names:
            if words:
                self._as_written.setdefault(forms, candidate)
                self._in_any_case.setdefault(words, candidate)
                self._longest[words[0]] = max(len(words), self._longest.get(words[0], 0))

    def find(self, forms: Sequence[Hashable], words: Sequence[Hashable]) -> Found:
        found, taken, longest = [], 0, self._longest
        for start in [place for place, word in enumerate(words) if word in longest]:
            for end in (
                range(min(start + longest[words[start]], len(words)), start, -1) if start >= taken else ()
            ):
                if (candidate := self._in_any_case.get(tuple(words[start:end]))) is not None:
                    found.append(
                        (self._as_written.get(tuple(forms[start:end]), candidate), start, taken := end)
                    )
                    break
        return found


def locate(
    given: Iterable[Candidate],
    match: Callable[[list[Candidate]], Found],
    offsets: Callable[[], tuple[ArrayLike, ArrayLike]],
) -> tuple[tuple[Candidate, ...], NDArray[np.int32]]:
    """The candidates by first mention and then name, which is the order that breaks ties; and their mentions.

    `match` finds the names of those that state no mentions. `offsets` gives the tokens' starts and ends in characters.
    """
    candidates = sorted(
        set(given), key=lambda c: (c.name, c.aliases, c.mentions or (), (c.data and repr(c.data)) or "")
    )
    unplaced = [number for number, candidate in enumerate(candidates) if candidate.mentions is None]
    found = [(unplaced[n], start, end) for n, start, end in match([candidates[n] for n in unplaced])]
    spans = np.array(found, np.int32).reshape(-1, 3)
    if stated := [(number, *span) for number, c in enumerate(candidates) for span in set(c.mentions or ())]:
        (number, start, end), (starts, ends) = np.array(stated, np.int32).T, offsets()
        first, last = np.searchsorted(ends, start, "right"), np.searchsorted(starts, end)
        spans = np.concatenate([spans, np.column_stack([number, first, last])[last > first]], dtype=np.int32)
        spans = spans[np.lexsort(spans.T[:2])]
    owners, _, _ = spans.T
    order = list(dict.fromkeys([*owners.tolist(), *range(len(candidates))]))
    owners[:] = np.argsort(order)[owners]
    return tuple(candidates[number] for number in order), spans
