"""Run a kernel as plain Python, with numba's rules: fields are attributes, and integers have 64 bits and wrap."""

from collections.abc import Callable
from functools import cache
from types import FunctionType, SimpleNamespace
from typing import Any

import numpy as np

_INTEGERS = frozenset({int, np.int8, np.int16, np.int32, np.uint8, np.uint16, np.uint32})
_ZERO = np.int64(0)  # adding it is the quickest way to widen an integer


def interpreted(function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*arguments: Any) -> Any:
        with np.errstate(all="ignore"):
            return _viewed(_inner(function)(*_viewed(arguments, _with_attributes)), _without_attributes)

    return call


@cache
def _inner(function: Any) -> Callable[..., Any]:
    """As one kernel calls another: its records have attributes already."""
    names = function.__globals__ | {"np": _NUMPY}
    for name in function.__code__.co_names:
        if hasattr(type(names.get(name)), "interpreted"):
            names[name] = _inner(names[name].function)
    copy = FunctionType(function.__code__, names, argdefs=function.__defaults__)
    return lambda *arguments: copy(*[_ZERO + each if type(each) in _INTEGERS else each for each in arguments])


def _viewed(value: Any, dtype_for: Callable[[np.dtype], np.dtype]) -> Any:
    if isinstance(value, tuple):
        return getattr(type(value), "_make", tuple)(_viewed(each, dtype_for) for each in value)
    if isinstance(value, np.ndarray):
        return value.view(dtype_for(value.dtype)) if value.dtype.names else value
    return value.item() if isinstance(value, np.generic) else value


@cache
def _with_attributes(dtype: Any) -> np.dtype:
    """NumPy's own `recarray` takes several times as long to read a field."""

    def attribute(name: str) -> property:
        return property(
            (lambda self: _ZERO + self[name]) if dtype[name].type in _INTEGERS else (lambda self: self[name]),
            lambda self, value: self.__setitem__(name, value),
        )

    return np.dtype((type("Record", (np.void,), {name: attribute(name) for name in dtype.names}), dtype))


def _without_attributes(dtype: np.dtype) -> np.dtype:
    return np.dtype((np.void, dtype))


def _zeros(*arguments: Any) -> np.ndarray:
    return _viewed(np.zeros(*arguments), _with_attributes)


_NUMPY = SimpleNamespace(**vars(np) | {"zeros": _zeros, "empty": _zeros})
