"""A feature table on disk: Parquet shards, a manifest, and the fitted feature set that made them."""

import json
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from entityrank.data.example import Example
from entityrank.errors import InputError
from entityrank.pipeline.featurizer import Featurizer, Rows
from entityrank.pipeline.labelled import Labelled
from entityrank.pipeline.stored import featurizer_from, featurizer_members
from entityrank.storage.archive import FORMAT_VERSION, check_format, reading_members, write_members

# Parquet readers pass over names that start with an underscore, so the folder opens as one table.
_MANIFEST = "_manifest.json"
_FEATURIZER = "_features.zip"
KEY_COLUMNS = ("question_number", "question_id", "group", "set_aside", "candidate", "label")


def shard_name(number: int) -> str:
    return f"part-{number:05d}.parquet"


def is_table(folder: str | Path) -> bool:
    return (Path(folder) / _MANIFEST).is_file()


def foreign_files(folder: Path) -> list[Path]:
    """What a user has put into a table's folder."""
    own = {folder / _MANIFEST, folder / _FEATURIZER, *folder.glob("part-*.parquet"), folder / ".DS_Store"}
    return sorted(set(folder.iterdir()) - own)


def encode_shard(
    columns: Sequence[str],
    examples: Sequence[Example],
    rows: Sequence[Rows],
    first: int,
    set_aside: Collection[str],
) -> bytes:
    """A Parquet file with a row for each candidate that was not pruned."""
    labelled = Labelled.of(examples, rows)
    question = np.repeat(np.arange(len(examples)), labelled.sizes)
    keys = [
        pa.array(question + first),
        _strings([example.id for example in examples]).take(question),
        _strings([example.group for example in examples]).take(question),
        pa.array([example.group in set_aside for example in examples]).take(question),
        _strings([candidate.name for each in rows for candidate in each.candidates[: len(each.matrix)]]),
        pa.array(labelled.labels.astype(np.int8)),
    ]
    table = pa.table([*keys, *np.ascontiguousarray(labelled.matrix.T)], names=[*KEY_COLUMNS, *columns])
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, compression="zstd", use_dictionary=list(KEY_COLUMNS), write_statistics=False)
    return sink.getvalue().to_pybytes()


def _strings(texts: list[str]) -> pa.Array:
    return pa.array(
        [text if text.isascii() else text.encode(errors="replace").decode() for text in texts], pa.string()
    )


def save_featurizer(folder: Path, featurizer: Featurizer) -> None:
    write_members(folder / _FEATURIZER, "feature set", featurizer_members(featurizer), compress=False)


def load_featurizer(folder: Path) -> Featurizer | None:
    if not (folder / _FEATURIZER).is_file():
        return None
    with reading_members(folder / _FEATURIZER, "feature set") as members:
        return featurizer_from(members)


def write_manifest(
    folder: Path, featurizer: Featurizer, *, shards: int, questions: int, set_aside: int
) -> None:
    manifest = {
        "kind": "feature table",
        "version": FORMAT_VERSION,
        "fingerprint": featurizer.fingerprint,
        "columns": featurizer.feature_set.columns,
        "shards": shards,
        "questions": questions,
        "set_aside": set_aside,
    }
    (folder / _MANIFEST).write_text(json.dumps(manifest, indent=1))


class FeatureTable:
    """What `extract` wrote. `questions` counts them all, and `set_aside` those kept for validation."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        if not is_table(folder):
            raise InputError(
                f"{folder} is not a feature table; make one with `entityrank extract SRC -o DIR`"
            )
        try:
            manifest = json.loads((self.folder / _MANIFEST).read_bytes())
            check_format(manifest, "feature table", folder)
            self.fingerprint: str = manifest["fingerprint"]
            self.columns: list[str] = manifest["columns"]
            self.questions: int = manifest["questions"]
            self.set_aside: int = manifest["set_aside"]
            self._shards = [self.folder / shard_name(number) for number in range(manifest["shards"])]
        except (json.JSONDecodeError, UnicodeError, KeyError, TypeError) as error:
            raise self._damaged(_MANIFEST, error) from error

    def featurizer(self) -> Featurizer:
        featurizer = load_featurizer(self.folder)
        if featurizer is None:
            raise self._damaged(_FEATURIZER, "it is missing")
        return featurizer

    def parts(
        self, set_aside: bool | None = None, columns: Sequence[str] | None = None
    ) -> Iterator[Labelled]:
        """Each shard's questions: all of them, or those that were or were not set aside."""
        columns = list(self.columns if columns is None else columns)
        for shard in self._shards:
            try:
                with pq.ParquetFile(shard) as file:
                    table = file.read(use_threads=False)
                if set_aside is not None:
                    table = table.filter(table["set_aside"].to_numpy() == set_aside)
                numbers, labels, groups = (
                    table[name].to_numpy() for name in ("question_number", "label", "group")
                )
                matrix = np.array([table[name].to_numpy() for name in columns], np.float32).T
            except (OSError, KeyError, pa.ArrowException) as error:
                raise self._damaged(shard.name, error) from error
            _, firsts, sizes = np.unique(numbers, return_index=True, return_counts=True)
            yield Labelled(matrix, labels > 0, sizes, groups[firsts])

    def _damaged(self, name: str, cause: object) -> InputError:
        return InputError(f"{self.folder / name} cannot be read ({cause}); extract the table again")


def open_tables(folders: Sequence[str | Path]) -> list[FeatureTable]:
    """Tables whose rows mean the same."""
    tables = [FeatureTable(folder) for folder in folders]
    for table in tables[1:]:
        if table.fingerprint != tables[0].fingerprint:
            raise InputError(
                f"{tables[0].folder} and {table.folder} were made with different feature sets or statistics; "
                f"extract the second again with --like {tables[0].folder}"
            )
    return tables
