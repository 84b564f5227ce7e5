"""What templates learn from training text, and the view of that text they learn from."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from pathlib import Path
from typing import ClassVar, NamedTuple, Protocol, Self, TypeVar

import numpy as np

from entityrank.candidates.case import Case, Kind
from entityrank.text.arrays import Bools

Result = TypeVar("Result")


class TrainingExample(NamedTuple):
    """A training question. `right` marks its right candidates; `group` is a hash, and lies in fold number `fold`."""

    case: Case
    right: Bools
    group: int
    fold: int


class Corpus(Protocol):
    questions: int  # at most this many
    seed: int
    jobs: int
    scratch: Path  # a folder for what does not fit in memory

    def statistic(self, kind: type[Kind]) -> Kind:
        """A statistic fitted earlier."""

    def map(self, function: Callable[[list[TrainingExample]], Result], description: str) -> Iterator[Result]:
        """Apply a function to the training questions, some at a time, in order and maybe in parallel."""


@dataclass(frozen=True, eq=False)
class Component:
    """A frozen dataclass of arrays, which travels in the model file."""

    name: ClassVar[str]
    needs: ClassVar[tuple[type["Component"], ...]] = ()
    uses_pipeline: ClassVar[bool] = False

    @classmethod
    def fit(cls, corpus: Corpus) -> list[Self]:
        """The statistic of the whole corpus; then, if it could memorise a question, one without each fold."""
        raise NotImplementedError

    def arrays(self) -> dict[str, np.ndarray]:
        return {field.name: getattr(self, field.name) for field in fields(self)}
