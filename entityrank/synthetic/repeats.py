"""Recognise a text that repeats, or is contained in, another, from a small sample of its phrases."""

from collections import Counter
from collections.abc import Iterable
from zlib import crc32

import numpy as np

_PHRASE_WORDS = 8
_SAMPLING = 64  # one phrase in so many is kept, and always the same ones
_LEAST_SAMPLE = 8
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def sample_phrases(words: Iterable[str]) -> list[int]:
    """Hashes of some of a text's phrases, whatever its case and punctuation."""
    plain = " ".join(filter(str.isalnum, words)).lower().encode().split()
    hashes = np.fromiter(map(crc32, plain), np.uint64, len(plain))
    count = max(len(hashes) - _PHRASE_WORDS + 1, 1)
    phrases = np.zeros(count, np.uint64)
    for offset in range(min(_PHRASE_WORDS, len(hashes))):
        phrases = (phrases ^ hashes[offset : offset + count]) * _MIXER
    phrases.sort()
    return phrases[: max(_LEAST_SAMPLE, int((phrases < 2**64 // _SAMPLING).sum()))].tolist()


class PhraseIndex:
    """The texts seen so far, numbered from 0, by the phrases that each was first to use."""

    def __init__(self) -> None:
        self._first_user: dict[int, int] = {}
        self.sample_sizes: list[int] = []

    def add(self, phrases: list[int]) -> Counter[int]:
        """Add a text. Return how many of its sampled phrases it takes from each earlier one."""
        number = len(self.sample_sizes)
        self.sample_sizes.append(len(phrases))
        shared = Counter(self._first_user.setdefault(phrase, number) for phrase in phrases)
        del shared[number]
        return shared
