"""Features as flat rows, one for each candidate, for other ranking tools."""

from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from typing import BinaryIO, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from entityrank._runtime.files import replacing_file
from entityrank._runtime.guard import check_outputs
from entityrank.data.example import ENTITY_MARKER
from entityrank.data.spreadsheet_text import inert
from entityrank.errors import InputError
from entityrank.features.table import KEY_COLUMNS, FeatureTable, as_table

_RENAMED = {"question_number": "qid", "set_aside": "held_out"}
_PARTS = {"all": (False, True), "training": (False,), "held-out": (True,)}


def export(
    table: FeatureTable | str | Path,
    output: str | Path,
    *,
    part: Literal["all", "training", "held-out"] = "all",
) -> int:
    """Write a feature table as one file, a shard at a time.

    Parameters
    ----------
    table : a feature table or its folder
    output : path
        Its ending gives the format: `.svm` (SVMlight), or `.csv` or `.parquet`, with `feature_frame`'s columns.
    part : "all", "training" or "held-out"
        The questions to write.

    Returns
    -------
    int
        The number of rows.
    """
    table, write = as_table(table), _WRITERS.get(Path(output).suffix.lower())
    if write is None:
        raise InputError(f"{output} must end in one of {', '.join(_WRITERS)}, which gives its format")
    if part not in _PARTS:
        raise InputError(f"the part must be one of {', '.join(_PARTS)}, not {part!r}")
    check_outputs([output], [table.folder])
    rows = 0

    def shards() -> Iterator[pa.Table]:
        nonlocal rows
        for shard in map(flat_rows, table.shards()):
            yield (chosen := shard.filter(pc.field("held_out").isin(_PARTS[part])))
            rows += len(chosen)

    with replacing_file(output, [table.folder]) as partial, partial.open("wb") as file:
        write(shards(), file)
        if not rows:
            raise InputError(f"{table.folder} has no rows in the part {part!r}, so there is nothing to write")
    return rows


def flat_rows(shard: pa.Table) -> pa.Table:
    names = [_RENAMED.get(name, name) for name in shard.column_names]
    if clashes := [name for name in names if names.count(name) > 1]:
        raise InputError(f"a template's column is called {clashes[0]!r}, as a key column is; rename it")
    return _with_column(shard.rename_columns(names), "qid", lambda numbers: pc.add(numbers, 1))


def _with_column(shard: pa.Table, name: str, change: Callable[[pa.Array], pa.Array]) -> pa.Table:
    return shard.set_column(shard.column_names.index(name), name, change(shard[name]))


def _write_svmlight(shards: Iterator[pa.Table], file: BinaryIO) -> None:
    """With zeros written out, so that every reader finds the same number of columns in every file."""
    for place, shard in enumerate(shards):
        names = shard.column_names[len(KEY_COLUMNS) :]
        legend = " ".join(f"{number}:{name}" for number, name in enumerate(names, 1))
        line = "%d qid:%d " + " ".join(f"{number}:%.9g" for number in range(1, len(names) + 1))
        matrix = np.column_stack([shard[name].to_numpy() for name in ("label", "qid", *names)])
        np.savetxt(file, matrix, line, header="" if place else legend, encoding="utf-8")


def _write_csv(shards: Iterator[pa.Table], file: BinaryIO) -> None:
    for place, shard in enumerate(shards):
        safe = shard
        for name in ("question_id", "group", "candidate"):
            safe = _with_column(safe, name, _inert)
        pyarrow.csv.write_csv(safe, file, pyarrow.csv.WriteOptions(include_header=not place))


def _inert(texts: pa.Array) -> pa.Array:
    """A bare `@entityN` can run nothing, and other tools must find it as it is."""
    distinct = pc.unique(texts)
    safe = [text if ENTITY_MARKER.fullmatch(text) else inert(text) for text in distinct.to_pylist()]
    return pa.array(safe, pa.string()).take(pc.index_in(texts, distinct))


def _write_parquet(shards: Iterator[pa.Table], file: BinaryIO) -> None:
    first = next(shards)
    with pq.ParquetWriter(file, first.schema, compression="zstd") as writer:
        for shard in chain([first], shards):
            writer.write_table(shard)


_WRITERS = {".svm": _write_svmlight, ".csv": _write_csv, ".parquet": _write_parquet}
