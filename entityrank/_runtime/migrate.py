"""Stored files of earlier format versions, brought up to the current one as they are loaded.

Version 2 added the release, checksums for a folder's files, and the passages that components were fitted on.
Version 3 added tables and unread pages to indexes, and digests a user's template by its source.
"""

import datetime
import io
import json
import re
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np

from entityrank._runtime.hashes import text_hash

FORMAT_VERSION = 3

_HEADER_SIZE = 8  # the bytes in which a safetensors file gives the length of its JSON header


def upgraded_members(members: dict[str, Any], version: int) -> dict[str, Any]:
    """The members of a model, feature set or checkpoint."""
    if version >= FORMAT_VERSION:
        return members
    members = {
        re.sub(r"/cues\.npy$", "/features.npy", name): _joined_directions(value)
        if name.endswith(".safetensors")
        else value
        for name, value in members.items()
    }
    if "features.json" in members:
        members.setdefault("fitted_passages.npy", np.zeros(0, np.int64))
        feature_set = members["features.json"]["feature_set"]
        feature_set.setdefault("candidates", None)
        feature_set.setdefault("mask_names", False)
    return members


def _joined_directions(tensors: bytes) -> bytes:
    """A reader once had a layer for each direction. Only names change, and they stand in the header."""
    end = _HEADER_SIZE + int.from_bytes(tensors[:_HEADER_SIZE], "little")
    renamed = {
        re.sub(r"\.leftward\.(\w+)$", r".both.\1_reverse", name).replace(".rightward.", ".both."): entry
        for name, entry in json.loads(tensors[_HEADER_SIZE:end]).items()
    }
    header = json.dumps(renamed).encode()
    header += b" " * (-len(header) % _HEADER_SIZE)  # keeps the tensors aligned
    return len(header).to_bytes(_HEADER_SIZE, "little") + header + tensors[end:]


def version_1_files(manifest: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """What the manifest of a table or index did not yet list: its files, which have no checksums."""
    if "shards" not in manifest:
        return {name: {"bytes": size} for name, size in manifest["bytes"].items()}
    shards = (f"part-{number:05d}.parquet" for number in range(manifest["shards"]))
    return {name: {"bytes": None} for name in ("_features.zip", *shards)}


def version_1_index(
    read: Callable[[str], bytes], documents: int
) -> tuple[list[str], dict[str, Any], dict[str, Any]]:
    """An index's terms, sources and arrays, as version 2 has them. It kept no counts, and no list of its files."""
    import pyarrow as pa

    def array(name: str, dtype: str) -> np.ndarray:
        return np.load(io.BytesIO(read(f"{name}.csc.index.npy"))).astype(dtype)

    numbers = json.loads(read("vocab.index.json"))
    passages = pa.ipc.open_file(read("passages.arrow")).read_all().to_pylist()
    records = [json.dumps([list(passage.values()), []]).encode() for passage in passages]
    arrays = {
        "rows": array("indices", "<i4"),
        "counts": np.zeros(0, "<u2"),
        "weights": array("data", "<f4"),
        "term_starts": array("indptr", "<i8"),
        "passages": np.frombuffer(b"".join(records), "u1"),
        "passage_starts": np.array([0, *accumulate(map(len, records))], "<i8"),
        "is_navigation": np.zeros(len(records), "?"),
    }
    sources = {
        "base": "",
        "format": None,
        "sources": [],
        "entries": [["", "", [], len(records), documents, []]],
    }
    return sorted(numbers, key=numbers.get), sources, arrays


def version_2_blocks(changes: list[dict[str, Any]]) -> dict[str, Any]:
    """A list for each field of a passage's blocks. Each block was stored as its changes from the one before."""
    blocks = list(accumulate(changes, lambda before, change: before | change))
    last = blocks[-1] if blocks else {}
    unset = {name: "paragraph" if name == "kind" else type(value)() for name, value in last.items()}
    return {name: [block.get(name, unset[name]) for block in blocks] for name in last}


def dated_sources(sources: dict[str, Any], manifest: Path) -> dict[str, Any]:
    """An index had no date before version 3. That of its newest document holds even for a copy of it.

    Its stamps lack a part, so its files count as changed: those on this machine get today's readers.
    """
    if "date" in sources:
        return sources
    times = [stamp[1] / 1e9 for _, _, stamp, *_ in sources["entries"] if stamp]
    newest = max(times, default=manifest.stat().st_mtime)
    return sources | {"date": datetime.date.fromtimestamp(newest).isoformat()}


def version_1_held_out(
    groups: Sequence[str],
    digests: Sequence[Hashable],
    passage_of: Sequence[int],
    fraction: float,
    seed: int,
    most: int,
) -> list[bool]:
    """The questions that a checkpoint held out, given each passage's group and digest. It did not record them."""
    parents, first_groups = dict[str, str](), dict[Hashable, str]()

    def root(group: str) -> str:
        while group in parents:
            group = parents[group]
        return group

    for group, digest in zip(groups, digests, strict=True):
        if (earlier := root(first_groups.setdefault(digest, group))) != root(group):
            parents[root(group)] = earlier
    sizes = Counter(names := [root(groups[passage]) for passage in passage_of])
    wanted, chosen, size = min(fraction * len(names), most), set(), 0
    for group in sorted(sizes, key=lambda group: text_hash(f"{seed} {group}")):
        if size < wanted and size + sizes[group] <= 2 * wanted:
            chosen.add(group)
            size += sizes[group]
    return [name in chosen for name in names]
