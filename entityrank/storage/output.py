"""Output that appears whole or not at all."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from entityrank.errors import InputError


@contextmanager
def replacing_file(destination: str | Path) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `destination` if the block finishes."""
    destination = Path(destination)
    if destination.is_dir():
        raise InputError(f"{destination} is a folder; give the name of a file to write")
    if destination.exists() and not destination.is_file():
        yield destination  # a pipe or device cannot be replaced, and has nothing to lose
        return
    destination = destination.resolve()
    destination.parent.mkdir(parents=True, exist_ok=True)
    # The name keeps its ending, which selects the compression.
    partial = destination.with_name(f".partial-{os.getpid()}-{destination.name}")
    try:
        yield partial
        partial.replace(destination)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def replacing_folder(destination: str | Path) -> Iterator[Path]:
    """Yield an empty folder, which takes the place of `destination` and all in it if the block finishes."""
    destination = Path(destination).expanduser().resolve()
    destination.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=destination.parent) as work:
        draft, earlier = Path(work, "draft"), Path(work, "earlier")
        draft.mkdir()
        yield draft
        try:
            if destination.exists():
                destination.rename(earlier)
            draft.rename(destination)
        finally:
            if earlier.exists() and not destination.exists():
                earlier.rename(destination)
