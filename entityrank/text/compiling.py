"""Compile kernels with numba, and keep them between runs.

numba's own cache watches only a kernel's own file, so it would serve code built on an earlier release's helpers and
constants. It also fails on a damaged entry, and where nothing is writable.
"""

import os
import pickle
import shutil
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core import caching, compiler, serialize

from entityrank.data.hashing import text_hash
from entityrank.errors import InputError
from entityrank.progress import log
from entityrank.storage.caches import cache_folder, sealed, unsealed
from entityrank.storage.output import check_writable, replacing_file
from entityrank.text.kernels import PACKAGE_DIGEST

_KEPT_SECONDS = 30 * 24 * 3600  # the kernels of another install, from when it last compiled


def compiled(function: Callable[..., Any]) -> Any:
    """Compile on first use, keep the result on disk, and run without the GIL."""
    fastmath = {"reassoc", "contract", "nsz", "arcp"}
    # Uninlined, a kernel that another calls would round one way when newly compiled, and another way when loaded.
    dispatcher: Any = numba.njit(
        function, nogil=True, error_model="numpy", fastmath=fastmath, forceinline=True
    )
    dispatcher._cache = _KernelCache(function)
    return dispatcher


class _KernelCache(caching.NullCache):
    """A file for each signature of one kernel."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        with suppress(OSError):
            if stored := unsealed(self._path(signature, context.codegen()).read_bytes()):
                return compiler.CompileResult._rebuild(context, *pickle.loads(stored))
        _before_first_compile()
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:  # addresses, which mean nothing to another process
            return
        with (
            suppress(OSError, InputError),
            replacing_file(self._path(signature, result.codegen)) as partial,
        ):
            partial.write_bytes(sealed(serialize.dumps(result._reduce())))

    def _path(self, signature: Any, codegen: Any) -> Path:
        target = sys.version, numba.__version__, np.__version__, os.environ.get("NUMBA_BOUNDSCHECK")
        variant = text_hash(repr([self._function.__module__, signature, codegen.magic_tuple(), target]))
        return _kernel_folder() / PACKAGE_DIGEST / f"{self._function.__name__}-{variant}"


def _kernel_folder() -> Path:
    shared = os.environ.get("NUMBA_CACHE_DIR")
    return Path(shared, "entityrank-kernels") if shared else cache_folder() / "kernels"


@cache
def _before_first_compile() -> None:
    notice = "Compiling inner loops for this machine, which can take two minutes"
    try:
        check_writable(_kernel_folder() / PACKAGE_DIGEST / "kernel")
        log.info("%s; later runs reuse them", notice)
    except InputError:
        variable = "NUMBA_CACHE_DIR" if os.environ.get("NUMBA_CACHE_DIR") else "ENTITYRANK_CACHE"
        log.warning(
            "%s; to keep them for later runs, set %s to a folder that you can write to", notice, variable
        )
    with suppress(OSError):
        for folder in _kernel_folder().iterdir():
            if folder.name != PACKAGE_DIGEST and folder.stat().st_mtime < time.time() - _KEPT_SECONDS:
                shutil.rmtree(folder)
