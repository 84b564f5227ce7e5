"""What is fitted on training questions, and the view of them that it is fitted on."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, fields
from pathlib import Path
from typing import ClassVar, NamedTuple, Protocol, Self, TypeVar

import numpy as np

from entityrank.candidates.case import Case, Fitted
from entityrank.text.arrays import Bools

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
    folds: int  # 0 if no rows will be made of these questions
    scratch: Path  # a folder for what does not fit in memory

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
    parses: ClassVar[Callable[[Case], list[int]] | None] = None  # the sentences whose parses it reads

    @classmethod
    def fit(cls, corpus: Corpus) -> list[Self]:
        """The component of the whole corpus; then, if it is cross-fitted, one without each fold."""
        raise NotImplementedError

    def tuned(self, corpus: Corpus) -> list[Self]:
        """As `fit`, but going on from this one. Most components stay as they are."""
        return [self]

    def arrays(self) -> dict[str, np.ndarray]:
        return {field.name: getattr(self, field.name) for field in fields(self)}
