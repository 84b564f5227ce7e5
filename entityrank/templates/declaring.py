"""How a template states its columns and needs."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeVar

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
    columns: Sequence[str] = (),
    *,
    needs: Sequence[type[Component]] = (),
    parses: SentenceChoice | None = None,
) -> Callable[[Function], Function]:
    """Declare a template. A function that gives one number for each candidate needs no declaration.

    `columns` names its columns and `needs` lists the statistics that it reads. `parses` chooses the
    sentences that it will ask `Case.passage_arcs` for, so that they are parsed in batches.
    """

    def declare(function: Function) -> Function:
        names = (columns,) if isinstance(columns, str) else tuple(columns)
        function.declaration = Declaration(names, tuple(needs), parses)  # type: ignore[attr-defined]
        return function

    return declare


def declaration_of(function: TemplateFunction) -> Declaration:
    return getattr(function, "declaration", Declaration())
