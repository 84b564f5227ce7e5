"""A file that appears whole or not at all."""

import errno
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex

from entityrank.errors import InputError

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def replacing_file(destination: str | Path) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `destination` if the block finishes."""
    path = Path(destination).expanduser()
    if path.is_dir():
        raise InputError(f"{destination} is a folder; give the name of a file to write")
    with naming_full_disk(destination):
        if is_stream(path):
            yield path
            return
        path = path.resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        # The name keeps its ending, which selects the compression.
        partial = path.with_name(f".partial-{token_hex(6)}-{path.name[-40:]}")
        try:
            yield partial
            with partial.open("rb+") as written:
                os.fsync(written.fileno())  # or a power cut could leave the new name without its bytes
            if path.exists():
                shutil.copymode(path, partial)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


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
def naming_full_disk(destination: str | Path) -> Iterator[None]:
    """A failed `write` knows no file name."""
    try:
        yield
    except OSError as error:
        if error.errno in _NO_ROOM:
            error.filename = str(destination)
        raise
