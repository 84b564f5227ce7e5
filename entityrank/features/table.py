"""A feature table on disk: Parquet shards, a manifest, and the fitted feature set that made them."""

import json
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from entityrank._runtime.archive import reading_members, write_members
from entityrank._runtime.folders import TABLE, StoredFolder, shard_name
from entityrank.data.example import Example
from entityrank.errors import InputError
from entityrank.features.diagnosis import Coverage
from entityrank.features.featurizer import Featurizer, Rows, featurizer_from, featurizer_members
from entityrank.features.rows import LabelledRows

_FEATURIZER = "_features.zip"
KEY_COLUMNS = ("question_number", "question_id", "group", "set_aside", "candidate", "label")


is_table = TABLE.is_at


def shard_of(
    columns: Sequence[str],
    examples: Sequence[Example],
    rows: Sequence[Rows],
    first: int,
    set_aside: Collection[str],
) -> pa.Table:
    """A row for each candidate that was not pruned."""
    labelled = LabelledRows.of(examples, rows)
    question = np.repeat(np.arange(len(examples)), labelled.sizes)
    keys = [
        pa.array(question + first),
        _strings([example.id for example in examples]).take(question),
        _strings([example.group for example in examples]).take(question),
        pa.array([example.group in set_aside for example in examples]).take(question),
        _strings([candidate.name for each in rows for candidate in each.candidates[: len(each.matrix)]]),
        pa.array(labelled.labels.astype(np.int8)),
    ]
    arrays = [*keys, *np.ascontiguousarray(labelled.matrix.T)]
    facts = {  # which the rows cannot show
        "coverage": Coverage.of(examples, (each.candidates for each in rows)),
        "unanswerable": [first + number for number, example in enumerate(examples) if example.unanswerable],
    }
    return pa.table(arrays, names=[*KEY_COLUMNS, *columns], metadata=_as_metadata(facts))


def encode_shard(parts: Sequence[pa.Table]) -> bytes:
    """Consecutive results of `shard_of`, as one Parquet file."""
    facts = {
        "coverage": sum((Coverage(_fact(part.schema, "coverage")) for part in parts), Coverage()),
        "unanswerable": [number for part in parts for number in _fact(part.schema, "unanswerable")],
    }
    table = pa.concat_tables(parts).combine_chunks().replace_schema_metadata(_as_metadata(facts))
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, compression="zstd", use_dictionary=list(KEY_COLUMNS), write_statistics=False)
    return sink.getvalue().to_pybytes()


def _as_metadata(facts: dict[str, Any]) -> dict[str, str]:
    return {name: json.dumps(value) for name, value in facts.items()}


def _fact(schema: pa.Schema, name: str) -> Any:
    """Empty where a table of an earlier format version lacks it."""
    return json.loads((schema.metadata or {}).get(name.encode(), "{}"))


def _strings(texts: list[str]) -> pa.Array:
    return pa.array(
        [text if text.isascii() else text.encode(errors="replace").decode() for text in texts], pa.string()
    )


def save_featurizer(folder: Path, featurizer: Featurizer) -> None:
    write_members(folder / _FEATURIZER, "feature set", featurizer_members(featurizer), compress=False)


def has_featurizer(folder: Path) -> bool:
    return (folder / _FEATURIZER).is_file()


def load_featurizer(folder: Path) -> Featurizer:
    with reading_members(folder / _FEATURIZER, "feature set") as members:
        return featurizer_from(members)


class FeatureTable:
    """What `extract` wrote. `questions` counts them all, and `set_aside` those held out for validation."""

    def __init__(self, folder: str | Path) -> None:
        self._stored = StoredFolder(folder, TABLE)
        self._stored.check_sizes()
        self.folder, facts = self._stored.path, self._stored.facts
        with self._stored.reading(TABLE.manifest):
            self.fingerprint: str = facts["fingerprint"]
            self.columns: list[str] = facts["columns"]
            self.questions: int = facts["questions"]
            self.set_aside: int = facts["set_aside"]
            self._shards = [shard_name(number) for number in range(facts["shards"])]

    def coverage(self) -> Coverage:
        """Empty for a table of format version 1."""
        counts = Coverage()
        for shard in self._shards:
            with self._stored.reading(shard):
                counts.update(_fact(pq.read_schema(self.folder / shard), "coverage"))
        return counts

    def featurizer(self) -> Featurizer:
        self._stored.mapped(_FEATURIZER).check()
        return load_featurizer(self.folder)

    def shards(self) -> Iterator[pa.Table]:
        for shard in self._shards:
            with self._stored.reading(shard):
                table = pq.ParquetFile(pa.BufferReader(self._stored.read(shard))).read(use_threads=False)
                table = table.select([*KEY_COLUMNS, *self.columns])
            yield table

    def _rows(self, shard: pa.Table) -> LabelledRows:
        numbers, labels, groups = (shard[name].to_numpy() for name in ("question_number", "label", "group"))
        matrix = np.array([shard[name].to_numpy() for name in self.columns], np.float32).T
        _, firsts, sizes = np.unique(numbers, return_index=True, return_counts=True)
        unanswerable = np.isin(numbers[firsts], list(_fact(shard.schema, "unanswerable")))
        return LabelledRows(matrix, labels > 0, sizes, groups[firsts], None, unanswerable).decided()


def stored_parts(
    tables: Sequence[FeatureTable], *, hold_out: bool = True, limit: int | None = None
) -> tuple[LabelledRows, LabelledRows]:
    """As `training_parts`, for the first `limit` training questions and the shards that hold them."""
    training, held_out, room = [], [], limit or sum(table.questions for table in tables)
    for table, shard in ((each, part) for each in tables for part in each.shards()):
        is_held_out = shard["set_aside"].to_numpy() & hold_out
        kept = table._rows(shard.filter(~is_held_out))
        training.append(kept if len(kept.sizes) <= room else kept.select(np.arange(len(kept.sizes)) < room))
        held_out.append(table._rows(shard.filter(is_held_out)))
        if (room := room - len(kept.sizes)) <= 0:
            break
    return LabelledRows.join(training), LabelledRows.join(held_out)


def as_table(table: FeatureTable | str | Path) -> FeatureTable:
    return table if isinstance(table, FeatureTable) else FeatureTable(table)


def open_tables(folders: Sequence[str | Path]) -> list[FeatureTable]:
    """Tables whose rows mean the same."""
    tables = [FeatureTable(folder) for folder in folders]
    for table in tables[1:]:
        if table.fingerprint != tables[0].fingerprint:
            raise InputError(
                f"{tables[0].folder} and {table.folder} were made with different feature sets, fitted components "
                f"or code of your own templates; extract the second again with --like {tables[0].folder}"
            )
    return tables
