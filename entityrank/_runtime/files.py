"""A file that appears whole or not at all."""

import errno
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from entityrank._runtime.permissions import Sources, limit_readers
from entityrank.errors import InputError

_NO_ROOM = ("ENOSPC", "EDQUOT", "EFBIG")


@contextmanager
def replacing_file(destination: str | Path, sources: Sources = None) -> Iterator[Path]:
    """Yield a path to write to, which takes the place and the mode of `destination` if the block finishes.

    Nobody may read it who may not read `sources`, the files and folders whose text it holds. By default those are
    what `derived_from` names; where nothing does, a new file is for its owner alone.
    """
    path = Path(destination).expanduser()
    if path.is_dir():
        raise InputError(f"{destination} is a folder; give the name of a file to write")
    with naming_failure(destination):
        if is_stream(path):
            yield path
            return
        path = path.resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=path.parent) as private:
            partial = Path(private, path.name)  # its ending selects the compression
            yield partial
            with partial.open("rb+") as written:
                os.fsync(written.fileno())  # or a power cut could leave the new name without its bytes
            limit_readers({partial: path}, path, sources)
            partial.replace(path)


def is_stream(path: Path) -> bool:
    """A pipe or device cannot be replaced, and has nothing to lose."""
    return path.exists() and not path.is_file() and not path.is_dir()


def check_writable(destination: str | Path) -> None:
    """Say now, and not after the work, that nothing can be made at this path. Nothing is left behind."""
    try:
        path = Path(destination).expanduser().resolve()
        nearest = next(each for each in (*path.parents, path) if each.exists())
        if not nearest.is_dir():
            raise InputError(
                f"{destination} cannot be written, since {nearest} is a file; choose another path"
            )
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=nearest) as trial:
            Path(trial, path.relative_to(nearest)).mkdir(parents=True)
    except (OSError, RuntimeError) as error:  # the second is a loop of links
        cause = getattr(error, "strerror", error)
        raise InputError(f"{destination} cannot be written ({cause}); choose another path") from error


@contextmanager
def naming_failure(destination: str | Path) -> Iterator[None]:
    """A failed `write` knows no file name, and the user does not know that of a partial file."""
    try:
        yield
    except OSError as error:
        if errno.errorcode.get(error.errno or 0) in _NO_ROOM or ".partial" in str(error.filename):
            raise OSError(error.errno, os.strerror(error.errno or 0), str(destination)) from error
        raise
    except Exception as error:
        if (name := str(error).removeprefix("IO_")) in _NO_ROOM:  # as lxml puts it
            raise OSError(code := getattr(errno, name), os.strerror(code), str(destination)) from error
        raise
