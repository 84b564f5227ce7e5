"""Compile kernels with numba, and keep them between runs. Every use of numba's private API is here.

numba's own cache watches only a kernel's own file, so it would serve code built on an earlier release's helpers and
constants. It also fails on a damaged entry, and where nothing is writable.
"""

import os
import pickle
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import Enum
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core import caching, compiler, serialize
from numba.extending import typeof_impl

from entityrank._runtime.cache import cache_folder, sealed, unsealed
from entityrank._runtime.files import check_writable, replacing_file
from entityrank._runtime.hashes import text_hash
from entityrank._runtime.progress import log
from entityrank.errors import InputError

_KEPT_SECONDS = 30 * 24 * 3600  # from an entry's last use
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "no_cfunc_wrapper": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz", "arcp"},
    # Uninlined, a kernel that another calls would round one way when newly compiled, and another way when loaded.
    "forceinline": True,
}


def compiled(kernel: Any) -> Any:
    """Compile on first use, keep the result on disk, and run without the GIL."""
    dispatcher: Any = numba.njit(kernel.function, **_OPTIONS)
    dispatcher._cache = _KernelCache(kernel.function)
    # So that numba knows a kernel that another calls.
    typeof_impl.register(type(kernel), lambda called, _: numba.typeof(_inner(called.function)))
    return dispatcher


@cache
def _inner(function: Callable[..., Any]) -> Any:
    """A kernel as others call it. They hold its code, so it needs no entry from Python, and no file."""
    options: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True}
    return numba.njit(function, **options)


class _KernelCache(caching.NullCache):
    """A file for each signature of one kernel."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        path = self._path(signature, context.codegen())
        with suppress(OSError):
            if stored := unsealed(path.read_bytes()):
                with suppress(OSError):  # a read-only cache still serves
                    path.touch()
                return compiler.CompileResult._rebuild(context, *pickle.loads(stored))
        _before_first_compile()
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:  # addresses, which mean nothing to another process
            return
        with (
            suppress(OSError, InputError),
            replacing_file(self._path(signature, result.codegen), sources=()) as partial,
        ):
            partial.write_bytes(sealed(serialize.dumps(result._reduce())))

    def _path(self, signature: Any, codegen: Any) -> Path:
        target = sys.version, numba.__version__, np.__version__, os.environ.get("NUMBA_BOUNDSCHECK")
        options = {name: sorted(each) if isinstance(each, set) else each for name, each in _OPTIONS.items()}
        key = [*_described(self._function), *_described(signature), codegen.magic_tuple(), target, options]
        return _kernel_folder() / f"{self._function.__name__}-{text_hash(repr(key))}"


def _described(value: Any) -> Iterator[object]:
    """All that compiled code keeps a copy of: a function's code, the kernels and constants that it names, and types."""
    value = getattr(value, "__wrapped__", value) if callable(value) else value
    if isinstance(value, FunctionType):
        yield value.__module__, value.__qualname__, value.__defaults__
        yield from _described(value.__code__)
        names = sorted(_names_in(value.__code__))
        modules = [each for each in map(value.__globals__.get, names) if isinstance(each, ModuleType)]
        own = [vars(each) for each in modules if each.__name__.startswith("entityrank.")]
        yield from _described(
            [scope[name] for scope in (value.__globals__, *own) for name in names if name in scope]
        )
    elif isinstance(value, CodeType):
        yield value.co_code, value.co_names, value.co_varnames
        yield from _described(value.co_consts)
    elif isinstance(value, numba.types.BaseTuple):  # its name does not tell a named tuple's fields
        yield from _described([getattr(value, "instance_class", tuple), *getattr(value, "types", ())])
    elif isinstance(value, tuple | list):
        yield len(value)
        for each in value:
            yield from _described(each)
    elif isinstance(value, type):
        yield value.__module__, value.__qualname__, getattr(value, "_fields", None)
        yield [*value] if issubclass(value, Enum) else None
    elif isinstance(value, np.ndarray):
        yield value.dtype, value.shape, value.tobytes()
    else:
        yield value.__name__ if isinstance(value, ModuleType) else repr(value)


def _names_in(code: CodeType) -> set[str]:
    return set(code.co_names).union(
        *(_names_in(each) for each in code.co_consts if isinstance(each, CodeType))
    )


def _kernel_folder() -> Path:
    shared = os.environ.get("NUMBA_CACHE_DIR")
    return Path(shared, "entityrank-kernels") if shared else cache_folder() / "kernels"


@cache
def _before_first_compile() -> None:
    notice = "Compiling inner loops for this machine, which can take a minute"
    try:
        check_writable(_kernel_folder() / "kernel")
        log.info("%s; later runs reuse them", notice)
    except InputError:
        variable = "NUMBA_CACHE_DIR" if os.environ.get("NUMBA_CACHE_DIR") else "ENTITYRANK_CACHE"
        log.warning(
            "%s; to keep them for later runs, set %s to a folder that you can write to", notice, variable
        )
    with suppress(OSError):
        for entry in _kernel_folder().iterdir():
            if entry.stat().st_mtime < time.time() - _KEPT_SECONDS:
                shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
