"""A user's template: loading it from a Python file, and telling whether its code has changed."""

import inspect
import os
import re
import runpy
import sys
import sysconfig
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from entityrank._runtime.hashes import text_hash
from entityrank.candidates.case import Case
from entityrank.errors import InputError
from entityrank.features.template import Declaration, TemplateFunction, declaration_of

_LIBRARIES = (sysconfig.get_path("stdlib"), str(Path(__file__).parents[1]) + os.sep, "<frozen")


@dataclass(frozen=True)
class FunctionInFile:
    """A user's function that pickles as its place, so that any worker can load it."""

    path: Path
    source_hash: str
    __name__: str

    @classmethod
    def find(cls, path: Path, name: str) -> "FunctionInFile":
        try:
            found = cls(path.resolve(), text_hash(path.read_bytes().decode("latin-1")), name)
            namespace = _run_file(found.path, found.source_hash)
        except Exception as error:
            raise InputError(f"cannot load {path}: {type(error).__name__}: {error}") from error
        if not callable(namespace.get(name)):
            raise InputError(f"{path} has no function {name!r}")
        return found

    @property
    def function(self) -> TemplateFunction:
        return _run_file(self.path, self.source_hash)[self.__name__]

    @property
    def declaration(self) -> Declaration:
        return declaration_of(self.function)

    def __call__(self, case: Case) -> ArrayLike:
        return self.function(case)


@cache
def _run_file(path: Path, source_hash: str) -> dict[str, Any]:
    return runpy.run_path(str(path))


def code_digest(function: TemplateFunction) -> str:
    """Changes with the function's code, and with the user's helpers and the constants that it reads.

    Comments and layout do not count. Digests compare only within a version of Python, which is their first part.
    """
    own = function.function if isinstance(function, FunctionInFile) else function
    return f"{sys.implementation.cache_tag}:{text_hash(repr(_described(own, set())))}"


def _described(value: Any, met: set[int], name: str = "CONSTANT") -> object:
    """A list, dict or set counts only under a name in capitals; any other may be a cache that the template fills."""
    if value is None or isinstance(value, str | bytes | int | float | np.generic | re.Pattern):
        return value
    if isinstance(value, np.ndarray):
        return value.tobytes() if value.dtype != object else None
    if isinstance(value, tuple | frozenset) or (isinstance(value, list | dict | set) and name.isupper()):
        parts = [
            repr(_described(each, met)) for each in (value.items() if isinstance(value, dict) else value)
        ]
        return sorted(parts) if isinstance(value, set | frozenset) else parts
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, _described(value.co_consts, met)
    if id(value) in met:
        return None
    met.add(id(value))
    if isinstance(value, partial):
        return _described((value.func, value.args, value.keywords), met)
    if isinstance(value, MethodType):
        return _described((value.__func__, value.__self__), met)
    if hasattr(value, "__wrapped__"):  # as under functools.cache or numba.njit
        return _described(value.__wrapped__, met)
    if isinstance(value, FunctionType) and _is_users(value.__code__.co_filename):
        code, seen = value.__code__, inspect.getclosurevars(value).nonlocals
        seen = {
            **seen,
            **{each: value.__globals__[each] for each in _names_in(code) if each in value.__globals__},
        }
        owners = [
            each
            for each in seen.values()
            if isinstance(each, ModuleType) and _is_users(getattr(each, "__file__", None))
        ]
        seen |= {
            each: vars(owner)[each] for owner in owners for each in _names_in(code) if each in vars(owner)
        }
        named = [(each, _described(seen[each], met, each)) for each in sorted(seen)]
        return _described((code, value.__defaults__, value.__kwdefaults__), met), named
    owner = value if isinstance(value, type) else type(value)
    methods = [
        each
        for each in vars(owner).values()
        if isinstance(each, FunctionType) and _is_users(each.__code__.co_filename)
    ]
    state = getattr(value, "__dict__", {}) if methods and value is not owner else {}
    return _described(tuple(methods), met), [_described(state[each], met, each) for each in sorted(state)]


def _names_in(code: CodeType) -> list[str]:
    inner = (name for each in code.co_consts if isinstance(each, CodeType) for name in _names_in(each))
    return [*code.co_names, *inner]


def _is_users(file: str | None) -> bool:
    return bool(file) and not str(file).startswith(_LIBRARIES) and "site-packages" not in str(file)
