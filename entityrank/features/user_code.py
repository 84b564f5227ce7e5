"""A user's template: loading it from a Python file, and telling whether its code has changed."""

import ast
import inspect
import os
import re
import runpy
import sysconfig
from dataclasses import dataclass
from functools import cache, partial
from numbers import Number
from pathlib import Path
from types import FunctionType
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


def code_digest(function: TemplateFunction) -> str | None:
    """Changes with the function's source, and with that of the user's helpers and the constants that it names.

    Comments and layout do not count. A function typed at a prompt that keeps no source has no digest.
    """
    own = function.function if isinstance(function, FunctionInFile) else function
    try:
        return f"source:{text_hash(repr(_source_of(own, set())))}"
    except (OSError, SyntaxError):
        return None


def _source_of(value: Any, met: set[int], name: str = "CONSTANT") -> object:
    """A list, dict or set counts only under a name in capitals; any other may be a cache that the template fills."""
    if isinstance(value, str | bytes | Number | re.Pattern | np.ndarray):
        return np.asarray(value).tolist() if isinstance(value, np.ndarray | np.generic) else value
    if isinstance(value, tuple | frozenset) or (isinstance(value, list | dict | set) and name.isupper()):
        parts = [
            repr(_source_of(each, met)) for each in (value.items() if isinstance(value, dict) else value)
        ]
        return sorted(parts) if isinstance(value, set | frozenset) else parts
    if isinstance(value, partial):
        return _source_of((value.func, value.args, value.keywords), met)
    value = inspect.unwrap(getattr(value, "__self__", value) if inspect.ismethod(value) else value)
    if id(value) in met:
        return None
    met.add(id(value))
    if inspect.isfunction(value):
        return _function_source(value, met) if is_users(value.__code__.co_filename) else None
    members = vars(value if inspect.isclass(value) else type(value)).values()
    methods = [each for each in members if inspect.isfunction(each) and is_users(each.__code__.co_filename)]
    state = getattr(value, "__dict__", {}) if methods and not inspect.isclass(value) else {}
    return _source_of(tuple(methods), met), [_source_of(state[each], met, each) for each in sorted(state)]


def _function_source(function: FunctionType, met: set[int]) -> object:
    source = inspect.getsource(function)
    if function.__name__ == "<lambda>":  # its lines need not be a whole statement
        source = " ".join(source.split())
    else:
        source = ast.unparse(ast.parse(f"if True:\n{source}" if source[0].isspace() else source))
    names = sorted(set(re.findall(r"\w+", source)) - {function.__name__})
    scope = function.__globals__ | dict(inspect.getclosurevars(function).nonlocals)
    for module in [scope[name] for name in names if inspect.ismodule(scope.get(name))]:
        scope = vars(module) | scope if is_users(getattr(module, "__file__", None)) else scope
    return source, [_source_of(scope[name], met, name) for name in names if name in scope]


def is_users(file: str | None) -> bool:
    return bool(file) and not str(file).startswith(_LIBRARIES) and "site-packages" not in str(file)
