"""Where a passage holds a plain question's words, or words like them. The finder and the templates share this."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from entityrank.candidates.annotation import Question
from entityrank.documents.blocks import Block
from entityrank.text import arrays, grammar
from entityrank.text.arrays import Floats, Ints, Lexicon, Tokens
from entityrank.text.structure import Role, Structure

_MOST_WORDS = 40
_LEAST_IDF = 2.5  # of a stop word that counts: `first`, `before` and `two` do
_SAME_START = 0.7  # the likeness of two words that begin alike
_START_LETTERS = 5
_SUBJECT_WEIGHT = 0.3  # of a word that only says which document is meant
_SHORT_PARAGRAPH = 16  # in tokens; such a line leans on those around it


class WordMatches(NamedTuple):
    """The question's words that are worth finding. `places` are their token numbers, and `weights` sum to 1.

    `same` and `alike` have a row for each of them, a column for each token of the passage, and one for no token.
    """

    places: Ints
    weights: Floats
    same: np.ndarray
    alike: Floats
    passage: "PassageWords"


class PassageWords:
    """What all the questions on one passage need of it. Each array's last entry stands for no token."""

    def __init__(
        self, text: str, tokens: Tokens, vocabulary: Lexicon, vectors: Floats, blocks: Sequence[Block] = ()
    ) -> None:
        self._text, self._blocks, self._vocabulary, self._term_vectors = text, blocks, vocabulary, vectors
        self.tokens = np.zeros(len(tokens) + 1, tokens.dtype)
        self.tokens[:-1] = tokens
        self.terms = np.append(vocabulary.look_up(tokens)["term"], 0)
        self.vectors = vectors[self.terms]
        self._starts = _starts(text, self.tokens)

    def __getstate__(self) -> dict[str, object]:
        """Without the components, which only `match` needs."""
        return vars(self) | {"_vocabulary": None, "_term_vectors": None}

    @cached_property
    def structure(self) -> Structure:
        return Structure(self._text, self.tokens[:-1], self._blocks)

    @cached_property
    def stem_uses(self) -> Ints:
        _, stems, uses = np.unique(self.tokens["stem"], return_inverse=True, return_counts=True)
        return uses[stems]

    def match(self, question: str, asked: Tokens, likeness: "Likeness") -> WordMatches:
        terms, is_stop = self._vocabulary.look_up(asked), asked["traits"] & arrays.STOP > 0
        is_empty = (grammar.QUESTION_WORDS.number(asked["word"]) > 0) | (terms["idf"] < _LEAST_IDF)
        is_empty |= np.array([word in grammar.FILLERS for word in asked["word"].tolist()])
        counts = (asked["traits"] & (arrays.PUNCTUATION | arrays.BLANK) == 0) & ~(is_stop & is_empty)
        places = np.flatnonzero(counts)[:_MOST_WORDS]
        same = asked["stem"][places, None] == self.tokens["stem"]
        cosines = self._term_vectors[terms["term"][places]] @ self.vectors.T
        alike = likeness(cosines, asked[places], self.tokens)
        alike[is_stop[places]] = 0
        alike *= self.tokens["traits"] & (arrays.STOP | arrays.NUMBER) == 0
        starts = _starts(question, asked)[places, None]
        alike = np.maximum(alike, np.float32(_SAME_START) * ((starts > 0) & (starts == self._starts)))
        # A word that the passage repeats says less of where the answer is.
        weights = terms["idf"][places] * np.where(is_stop[places], 0.6, 1) / same.sum(axis=1).clip(1) ** 0.4
        weights /= max(weights.sum(), 1e-6)
        return WordMatches(places, weights.astype(np.float32), same, np.maximum(alike, same), self)


# From the cosines of some question words with a passage's tokens, how far each pair counts as a match.
Likeness = Callable[[Floats, Tokens, Tokens], Floats]


@dataclass(slots=True)
class MatchedQuestion(Question):
    """A question whose words the finder has already looked for."""

    words: WordMatches


class Surroundings(NamedTuple):
    """How well each of the question's words, in rows, is matched around each sentence."""

    weights: Floats  # of the words
    own: Floats
    around: Floats  # in its paragraph, its neighbours and its headings, each counting less than the sentence

    @classmethod
    def of(cls, words: WordMatches, structure: Structure, bounds: Ints) -> "Surroundings":
        own, parts, paragraphs = (
            greatest_in_runs(words.alike, starts)
            for starts in (bounds[:-1], structure.starts, structure.paragraph_starts)
        )
        in_sections = parts[:, :-1][:, structure.role == Role.SECTION]
        weights = words.weights * np.where(
            (in_sections == 1).all(axis=1) & bool(in_sections.size), _SUBJECT_WEIGHT, 1
        )
        part = structure.part_at[bounds[:-1]]
        paragraph, sentences = structure.paragraph[part], np.arange(len(part))
        in_row = np.bincount(structure.paragraph, structure.column)[paragraph] > 0
        sizes = np.diff(structure.paragraph_starts, append=bounds[-1])
        leans = (sizes[paragraph] <= _SHORT_PARAGRAPH) & ~in_row
        around = [
            paragraphs[:, paragraph] * np.where(in_row, 0.85, 0.35),
            own[:, sentences - 1] * (0.5 * ~in_row),
            0.75 * parts[:, structure.heading[part]],
            0.65 * parts[:, structure.section[part]],
            *(paragraphs[:, np.maximum(paragraph + step, -1)] * (0.7 * leans) for step in (-2, -1, 1)),
        ]
        return cls(weights / max(weights.sum(), 1e-6), own[:, :-1], np.max(around, axis=0))

    @property
    def relevance(self) -> Floats:
        return self.weights @ np.maximum(self.own, self.around)


def greatest_in_runs(alike: Floats, starts: Ints) -> Floats:
    """For each run of tokens; and a last column of zeros, which -1 finds."""
    return np.maximum.reduceat(alike, np.append(starts, alike.shape[1] - 1), axis=1)


def _starts(text: str, tokens: Tokens) -> Ints:
    """A hash of each long word's first letters, which joins `Tibet` to `Tibetan`; 0 for other tokens."""
    letters = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    first = letters.take(tokens["start"][:, None] + np.arange(_START_LETTERS), mode="clip") | 32
    is_long = (tokens["end"] - tokens["start"] >= _START_LETTERS) & (tokens["traits"] & arrays.NUMBER == 0)
    return first @ 521 ** np.arange(_START_LETTERS) * is_long
