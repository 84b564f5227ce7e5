"""No output takes the place of an input."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from entityrank._runtime.files import check_writable, is_stream
from entityrank._runtime.folders import INDEX, TABLE, StoredFolder
from entityrank.errors import InputError

Identity = tuple[int, int, int]

_not_to_be_read: dict[Identity, str | Path] = {}


def check_outputs(outputs: Iterable[str | Path | None], inputs: Iterable[str | Path] = ()) -> None:
    """Refuse files that cannot be written, are named twice, or are among the inputs or in their folders."""
    named, existing = set(), {}
    for output in filter(None, outputs):
        path = Path(output).expanduser()
        with suppress(OSError):
            if is_stream(path):
                continue
        check_writable(output)
        if path.is_dir():
            raise InputError(f"{output} is a folder; give the name of a file to write")
        if path.resolve() in named:
            raise InputError(f"{output} is named for two outputs; give each its own file")
        named.add(path.resolve())
        if identity := _identity(path):
            existing[identity] = output
    for source in inputs if existing else ():
        for path in _files_of(Path(source).expanduser()):
            _refuse(path, existing)


@contextmanager
def refusing_to_read(outputs: Iterable[str | Path]) -> Iterator[None]:
    """Stop whatever opens one of these for reading, in the whole process: so this is for commands only.

    It finds the inputs that no argument shows to be files, such as the code that a feature set names.
    """
    existing = {identity: path for path in outputs if (identity := _identity(Path(path).expanduser()))}
    if existing:
        _watch_opening()
    _not_to_be_read.update(existing)
    try:
        yield
    finally:
        _not_to_be_read.clear()


@cache
def _watch_opening() -> None:
    def hook(event: str, details: tuple[Any, ...]) -> None:
        if event == "open" and _not_to_be_read and not details[2] & os.O_WRONLY:
            _refuse(details[0], _not_to_be_read)

    sys.addaudithook(hook)


def _refuse(path: Path, outputs: dict[Identity, str | Path]) -> None:
    if (identity := _identity(path)) in outputs:
        raise InputError(f"{outputs[identity]} is also an input; write to another file")


def _identity(path: Path) -> Identity | None:
    """The same for every name of a file. The time tells it from a later file that is given its number."""
    try:
        status = os.stat(path)  # noqa: PTH116 (the hook is given strings and descriptors too)
    except (OSError, ValueError):
        return None
    return (status.st_dev, status.st_ino, status.st_mtime_ns) if os.path.isfile(path) else None  # noqa: PTH113


def _files_of(source: Path) -> Iterable[Path]:
    for kind in (TABLE, INDEX):
        if kind.is_at(source):
            return [source / name for name in (kind.manifest, *StoredFolder(source, kind).files)]
    return source.rglob("*") if source.is_dir() else [source]
