"""What every stored file and folder says of itself."""

from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from entityrank.errors import InputError

# Version 2 added the release, and checksums for the files of a folder. A zip has always had its own.
FORMAT_VERSION = 2


def stamp(kind: str) -> dict[str, Any]:
    return {"kind": kind, "version": FORMAT_VERSION, "release": version("entityrank")}


def check_stamp(stated: Mapping[str, Any], kind: str, path: str | Path) -> None:
    if stated["kind"] != kind:
        raise InputError(f"{path} is a {stated['kind']}, not a {kind}")
    if stated["version"] > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {stated['version']}, and this entityrank reads up to {FORMAT_VERSION}; "
            "upgrade entityrank"
        )
