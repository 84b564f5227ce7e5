"""Write JSON Lines, compressed if the file's name says so."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from xopen import xopen

from entityrank.data.example import Example
from entityrank.data.records import example_to_record
from entityrank.storage.output import replacing_file


def write_examples(examples: Iterable[Example], path: str | Path) -> int:
    """Write questions in the native format, JSON Lines.

    Parameters
    ----------
    examples : iterable of Example
    path : path
        Compressed if it ends in `.gz`, `.bz2`, `.xz` or `.zst`. The file appears whole or not at all.

    Returns
    -------
    int
        How many were written.
    """
    return write_json_lines(map(example_to_record, examples), path)


def write_json_lines(records: Iterable[Mapping[str, Any]], path: str | Path) -> int:
    """Write a record a line, and return how many. The file appears whole or not at all."""
    count = 0
    # Without threads, xopen leaves the time and the name out of a gzip header, so the bytes repeat.
    with replacing_file(path) as partial, xopen(partial, "wb", compresslevel=1, threads=0) as output:
        for record in records:
            output.write(
                json.dumps(record, ensure_ascii=False, default=str).encode(errors="backslashreplace") + b"\n"
            )
            count += 1
    return count
