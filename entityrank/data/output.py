"""Output that appears whole or not at all."""

import os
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
