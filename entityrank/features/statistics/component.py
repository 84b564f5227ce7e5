"""What is fitted on training questions, and the views of them that it is fitted on."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, fields
from pathlib import Path
from typing import ClassVar, NamedTuple, Protocol, Self, TypeVar

import numpy as np

from entityrank._runtime.jit import kernel
from entityrank.candidates.case import Case, Fitted
from entityrank.text.arrays import MARKER, Bools, Ints, Tokens, mix

Task = TypeVar("Task")
Result = TypeVar("Result")


class TrainingExample(NamedTuple):
    """`right` marks the right candidates. `group` is a hash, and lies in fold number `fold`."""

    case: Case
    right: Bools
    group: int
    fold: int


Work = Callable[[list[TrainingExample]], Result]


class Corpus(Protocol):
    questions: int  # at most this many
    seed: int
    jobs: int
    folds: int  # 0 if no rows will be made of these questions
    scratch: Path  # a folder for what does not fit in memory

    @property
    def ablated(self) -> frozenset[str]:
        """The templates that an ablation left out."""

    def component(self, wanted: type[Fitted]) -> Fitted:
        """A component fitted earlier."""

    def map(self, function: Work[Result], description: str) -> Iterator[Result]:
        """Apply a function to the training questions, some at a time, in order and maybe in parallel."""

    def map_batches(
        self, function: Work[Result], description: str, most: int | None = None
    ) -> Iterator[Result]:
        """As `map`, but with fewer at a time, for costly work. It stops once it has had `most` questions."""

    def run(self, function: Callable[[Task], Result], tasks: Iterable[Task]) -> list[Result]:
        """Do some tasks side by side, on threads or a cluster. So `function` must return whatever it changes."""


@dataclass(frozen=True, eq=False)
class Component:
    """A frozen dataclass of arrays, which travels in the model file."""

    name: ClassVar[str]
    needs: ClassVar[tuple[type["Component"], ...]] = ()
    cross_fitted: ClassVar[bool] = False  # true of any that could memorise a question
    keeps_cases: ClassVar[bool] = False  # true if it reads values that are worth keeping `across_passes`
    uses_pipeline: ClassVar[bool] = False
    names_columns: ClassVar[bool] = (
        False  # true if the template that needs it has the `columns` that it found
    )
    parses: ClassVar[Callable[[Case], list[int]] | None] = None  # the sentences whose parses it reads

    @classmethod
    def fit(cls, corpus: Corpus) -> list[Self]:
        """The component of the whole corpus; then, if it is cross-fitted, one without each fold."""
        raise NotImplementedError

    def tuned(self, corpus: Corpus) -> list[Self]:
        """As `fit`, but going on from this one. Most components stay as they are."""
        return [self]

    def columns(self) -> list[str]:
        raise NotImplementedError

    def arrays(self) -> dict[str, np.ndarray]:
        return {field.name: getattr(self, field.name) for field in fields(self)}


# A first stage's network is needed by its name in the registry, so that no template imports it.
Need = type[Component] | str

_SEEN_BITS = 1 << 28  # fixed, so memory is; with two million sentences, under 1% are wrongly passed over

WORD = np.dtype([("word", np.int64), ("stem", np.int64), ("traits", np.int32)])


class Sentences(NamedTuple):
    """`words` holds the sentences end to end. The other arrays have an entry for each sentence."""

    words: Tokens
    lengths: Ints
    keys: Ints
    groups: Ints
    folds: Ints


def distinct_sentences(corpus: Corpus, description: str, *, with_questions: bool) -> Iterator[Sentences]:
    seen = np.zeros(_SEEN_BITS // 8, np.uint8)
    for sentences in corpus.map(_with_questions if with_questions else _named_passages, description):
        yield _select(sentences, _first_sight(seen, sentences.keys))


def _with_questions(examples: list[TrainingExample]) -> Sentences:
    questions = [
        (example, example.case.asked, np.array([0, len(example.case.asked)], np.int32))
        for example in examples
    ]
    return _gather(sorted(_passages(examples) + questions, key=lambda text: text[0].group))


def _named_passages(examples: list[TrainingExample]) -> Sentences:
    """The passages whose entities are not anonymised."""
    return _gather([entry for entry in _passages(examples) if not (entry[1]["traits"] & MARKER).any()])


def _passages(examples: list[TrainingExample]) -> list[tuple[TrainingExample, Tokens, Ints]]:
    distinct = {id(example.case.passage): example for example in examples}
    return [(example, example.case.tokens, example.case.passage.bounds) for example in distinct.values()]


def _gather(texts: list[tuple[TrainingExample, Tokens, Ints]]) -> Sentences:
    counts = [len(bounds) - 1 for _, _, bounds in texts]
    words, (lengths, keys) = (
        np.empty(sum(len(text[1]) for text in texts), WORD),
        np.empty((2, sum(counts)), np.int64),
    )
    word = sentence = 0
    for (_, tokens, bounds), count in zip(texts, counts, strict=True):
        _copy(tokens, bounds, words[word:], lengths[sentence:], keys[sentence:])
        word, sentence = word + len(tokens), sentence + count
    groups = np.repeat(np.array([example.group for example, _, _ in texts], np.int64), counts)
    folds = np.repeat(np.array([example.fold for example, _, _ in texts], np.int64), counts)
    firsts = np.zeros(len(keys), np.bool_)
    firsts[np.unique(keys, return_index=True)[1]] = True
    return _select(Sentences(words, lengths, keys, groups, folds), firsts)


def _select(sentences: Sentences, wanted: Bools) -> Sentences:
    words = sentences.words.view(f"V{WORD.itemsize}")[np.repeat(wanted, sentences.lengths)].view(WORD)
    return Sentences(words, *(values[wanted] for values in sentences[1:]))


@kernel
def _copy(tokens: Tokens, bounds: Ints, words: Tokens, lengths: Ints, keys: Ints) -> None:
    for sentence in range(len(bounds) - 1):
        key = 0
        for place in range(bounds[sentence], bounds[sentence + 1]):
            token, copy = tokens[place], words[place]
            copy.word, copy.stem, copy.traits = token.word, token.stem, token.traits
            key = mix(key, 0 if token.traits & MARKER else token.word)
        lengths[sentence], keys[sentence] = bounds[sentence + 1] - bounds[sentence], key


@kernel
def _first_sight(seen: Ints, keys: Ints) -> Bools:
    new = np.empty(len(keys), np.bool_)
    for number, key in enumerate(keys):
        byte, bit = (key >> 3) % len(seen), 1 << (key & 7)
        new[number] = not seen[byte] & bit
        seen[byte] |= bit
    return new
