"""How a template states its columns and needs, and a column's standing among the question's candidates."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from entityrank._runtime.jit import kernel
from entityrank.candidates.case import Case
from entityrank.features.statistics.component import Need
from entityrank.text.arrays import Bools, Floats, Ints

TemplateFunction = Callable[[Case], ArrayLike]
SentenceChoice = Callable[[Case], Iterable[int]]
Function = TypeVar("Function", bound=TemplateFunction)


class Declaration(NamedTuple):
    columns: tuple[str, ...] = ()
    needs: tuple[Need, ...] = ()
    parses: SentenceChoice | None = None


def template(
    columns: Sequence[str] | np.dtype[np.void] = (),
    *,
    needs: Sequence[Need] = (),
    parses: SentenceChoice | None = None,
) -> Callable[[Function], Function]:
    """Declare a template. A function that gives one number for each candidate needs no declaration.

    Parameters
    ----------
    columns
        The names of its columns.
    needs
        The fitted components that it reads, as classes or by name.
    parses
        Chooses the sentences that it will ask `Case.passage_arcs` for, so that they are parsed in batches.

    Returns
    -------
    A decorator for the template's function.

    >>> @template(["first", "last"])
    ... def sentence_range(case):
    ...     sentences = case.mentions["sentence"]
    ...     return np.column_stack([-case.best(-sentences), case.best(sentences)])
    """

    def declare(function: Function) -> Function:
        names = (
            (columns,)
            if isinstance(columns, str)
            else tuple((columns.names or ()) if isinstance(columns, np.dtype) else columns)
        )
        function.declaration = Declaration(names, tuple(needs), parses)  # type: ignore[attr-defined]
        return function

    return declare


def declaration_of(function: TemplateFunction) -> Declaration:
    return getattr(function, "declaration", Declaration())


@kernel
def with_ranks_and_gaps(matrix: Floats, rows: Ints, columns: Ints, in_question: Bools) -> Floats:
    """Some rows, each with two more values for each of `columns`.

    A candidate's rivals are the others that the question does not name. Its rank is how many rivals have a
    greater value, and its gap is its lead over the best of them.
    """
    width = matrix.shape[1]
    extended = np.zeros((len(rows), width + 2 * len(columns)), np.float32)
    for number, row in enumerate(rows):
        for column in range(width):  # numba takes seconds to compile the assignment of a slice
            extended[number, column] = matrix[row, column]
        for index, column in enumerate(columns):
            rank, gap = 0, np.inf
            for rival in range(len(matrix)):
                if rival != row and not in_question[rival]:
                    rank += matrix[rival, column] > matrix[row, column]
                    gap = min(gap, matrix[row, column] - matrix[rival, column])
            extended[number, width + 2 * index] = rank
            extended[number, width + 2 * index + 1] = gap if gap < np.inf else 0
    return extended
