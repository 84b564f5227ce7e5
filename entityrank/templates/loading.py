"""Load a user's template from a Python file."""

import runpy
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from entityrank.candidates.case import Case
from entityrank.data.hashing import text_hash
from entityrank.errors import InputError
from entityrank.templates.declaring import Declaration, declaration_of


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
    def declaration(self) -> Declaration:
        return declaration_of(_run_file(self.path, self.source_hash)[self.__name__])

    def __call__(self, case: Case) -> ArrayLike:
        return _run_file(self.path, self.source_hash)[self.__name__](case)


@cache
def _run_file(path: Path, source_hash: str) -> dict[str, Any]:
    return runpy.run_path(str(path))
