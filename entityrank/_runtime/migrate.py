"""Stored files of earlier format versions, brought up to the current one as they are loaded.

Version 2 added the release, checksums for a folder's files, and the passages that components were fitted on.
Version 3 added tables and unread pages to indexes, and digests a user's template by its source.
"""

import json
import re
from typing import Any

import numpy as np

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
