"""Inner loops, which numba compiles. A caller with little work can have them run as plain Python instead.

Loading compiled code takes longer than one question does, and compiling it a hundred times longer.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property, update_wrapper
from typing import Any, TypeVar, cast

from entityrank._runtime.interpreter import interpreted

Function = TypeVar("Function", bound=Callable[..., Any])

_is_compiled = ContextVar("is_compiled", default=True)


class Kernel:
    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        update_wrapper(self, function)

    def __call__(self, *arguments: Any) -> Any:
        return (self.compiled if _is_compiled.get() else self.interpreted)(*arguments)

    def __reduce__(self) -> str:
        return self.function.__qualname__

    @cached_property
    def compiled(self) -> Any:
        from entityrank._runtime.numba_cache import compiled

        return compiled(self)

    @cached_property
    def interpreted(self) -> Callable[..., Any]:
        return interpreted(self.function)


def kernel(function: Function) -> Function:
    """Mark a function that is valid both for numba and as plain Python."""
    return cast(Function, Kernel(function))


@contextmanager
def kernels(*, compiled: bool) -> Iterator[None]:
    """Choose how the block's kernels run. Plain Python may round sums otherwise, so nothing is fitted that way."""
    before = _is_compiled.set(compiled)
    try:
        yield
    finally:
        _is_compiled.reset(before)


def is_compiled() -> bool:
    return _is_compiled.get()
