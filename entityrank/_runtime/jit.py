"""Inner loops. numba compiles them, except for a program's first few questions, which they answer as plain Python.

Loading compiled code takes longer than such a question does, and compiling it a hundred times longer.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property, update_wrapper
from typing import Any, TypeVar, cast

from entityrank._runtime.interpreter import interpreted

Function = TypeVar("Function", bound=Callable[..., Any])

_characters_left = 100_000  # that may still be read uncompiled: a few seconds' work
_is_uncompiled = ContextVar("is_uncompiled", default=False)


class Kernel:
    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        update_wrapper(self, function)

    def __call__(self, *arguments: Any) -> Any:
        return (self.interpreted if _is_uncompiled.get() else self.compiled)(*arguments)

    def __reduce__(self) -> str:
        return self.function.__qualname__

    @cached_property
    def compiled(self) -> Any:
        from entityrank._runtime.numba_cache import compiled

        return compiled(self.function)

    @cached_property
    def interpreted(self) -> Callable[..., Any]:
        return interpreted(self.function)

    @property
    def _numba_type_(self) -> Any:
        """How numba sees it, when another kernel calls it."""
        return self.compiled._numba_type_


def kernel(function: Function) -> Function:
    """Mark a function that is valid both for numba and as plain Python."""
    return cast(Function, Kernel(function))


@contextmanager
def uncompiled_at_first(characters: int) -> Iterator[None]:
    """For work on this much text. Sums may round otherwise than when compiled, so nothing is fitted this way."""
    global _characters_left
    _characters_left -= characters
    before = _is_uncompiled.set(_characters_left > 0)
    try:
        yield
    finally:
        _is_uncompiled.reset(before)


def is_uncompiled() -> bool:
    return _is_uncompiled.get()


def always_compile() -> None:
    """For a program that will answer many questions."""
    global _characters_left
    _characters_left = 0
