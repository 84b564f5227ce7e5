"""Encoded questions on disk, so that a second run on the same files skips reading them."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

import entityrank
from entityrank._runtime.archive import reading_members, write_members
from entityrank._runtime.cache import cache_folder, cache_limit
from entityrank._runtime.hashes import text_hash
from entityrank._runtime.progress import log, track
from entityrank._runtime.sources import folder_files
from entityrank.data.example import Example
from entityrank.data.formats import ANSWER_SUFFIXES
from entityrank.errors import InputError
from entityrank.neural.dataset import Dataset, Ragged
from entityrank.neural.settings import SPAN_READERS, ReaderSettings

_KIND = "cache of encoded questions"
_STORED = [field for field in fields(Dataset) if field.name != "candidates"]


def files_key(sources: Sequence[Path], *options: object) -> str | None:
    """It changes with the files, the options that they are read with, and the package. A pipe has none."""
    if not all(source.is_file() or source.is_dir() for source in sources):
        return None
    files = [file for source in sources for file in _files(source.resolve())]
    files += sorted(Path(entityrank.__file__).parent.rglob("*.py"))
    with suppress(OSError):  # reading reports it
        stamps = [(str(f), (stat := f.stat()).st_size, stat.st_mtime_ns, stat.st_ctime_ns) for f in files]
        return text_hash(repr((stamps, options)))
    return None


def _files(source: Path) -> Iterator[Path]:
    if source.is_dir():
        yield from (source / name for name in folder_files(source))
    else:
        yield source
        yield from sorted(each for ending in ANSWER_SUFFIXES for each in source.parent.glob(f"*{ending}*"))


def encoded(examples: Iterable[Example], settings: ReaderSettings, key: str | None = None) -> Dataset:
    """`examples` is left unread if the cache has `key`. A cache that is damaged or unwritable costs only time."""
    limit, style = cache_limit(), "spans" if settings.reader in SPAN_READERS else settings.number_names
    path = cache_folder() / "questions" / text_hash(f"{key} {style}")
    if key and limit > 0:
        with suppress(OSError, InputError):
            dataset = _read(path)
            log.info("Took %s encoded questions from the cache", f"{len(dataset):,}")
            return dataset
    dataset = Dataset.of(track(examples, "Reading questions"), settings)
    if key and dataset.passages.rows.nbytes < limit:
        with suppress(OSError, InputError):
            path.parent.mkdir(0o700, parents=True, exist_ok=True)  # it holds the questions' text
            _write(dataset, path)
            _forget_oldest(path.parent, limit)
    return dataset


def _write(dataset: Dataset, path: Path) -> None:
    members: dict[str, Any] = {}
    for field in _STORED:
        value = getattr(dataset, field.name)
        if field.type is Ragged:
            members |= {f"{field.name}.npy": value.rows, f"{field.name}.lengths.npy": value.lengths}
        else:
            members[field.name + (".npy" if field.type is np.ndarray else ".json")] = value
    write_members(path, _KIND, members, compress=False)


def _read(path: Path) -> Dataset:
    with reading_members(path, _KIND) as members:
        values: dict[str, Any] = {
            field.name: Ragged(members[f"{field.name}.npy"], members[f"{field.name}.lengths.npy"])
            if field.type is Ragged
            else members[field.name + (".npy" if field.type is np.ndarray else ".json")]
            for field in _STORED
        }
    with suppress(OSError):
        path.touch()
    return Dataset(**values)


def _forget_oldest(folder: Path, limit: float) -> None:
    size = 0
    for path in sorted(folder.iterdir(), key=os.path.getmtime, reverse=True):
        if (size := size + path.stat().st_size) > limit:
            path.unlink()
