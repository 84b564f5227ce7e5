"""How a template states its columns and needs."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from entityrank.candidates.case import Case
from entityrank.corpus.component import Component

TemplateFunction = Callable[[Case], ArrayLike]
SentenceChoice = Callable[[Case], Iterable[int]]
Function = TypeVar("Function", bound=TemplateFunction)


class Declaration(NamedTuple):
    columns: tuple[str, ...] = ()
    needs: tuple[type[Component], ...] = ()
    parses: SentenceChoice | None = None


def template(
    columns: Sequence[str] | np.dtype[np.void] = (),
    *,
    needs: Sequence[type[Component]] = (),
    parses: SentenceChoice | None = None,
) -> Callable[[Function], Function]:
    """Declare a template. A function that gives one number for each candidate needs no declaration.

    Parameters
    ----------
    columns
        The names of its columns.
    needs
        The fitted components that it reads.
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
