"""The versioned zip of JSON, arrays and text that holds a model or a fitted feature set. Never a pickle."""

import io
import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from entityrank._runtime.files import replacing_file
from entityrank._runtime.limits import check_expansion
from entityrank._runtime.migrate import FORMAT_VERSION, upgraded_members
from entityrank.errors import InputError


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


# A member's ending gives its type: .json, .npy, .txt, or bytes for .safetensors and .model.
_BYTES = (".safetensors", ".model")
Members = Mapping[str, Any]

_SIGNS_OF_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, MemoryError),
    *(AttributeError, KeyError, TypeError, ValueError),
)


def write_members(path: str | Path, kind: str, members: Members, *, compress: bool = True) -> None:
    members = {"format.json": stamp(kind), **members}
    method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    with replacing_file(path) as partial, zipfile.ZipFile(partial, "w") as archive:
        for name, value in members.items():
            # A bare ZipInfo has a fixed date, so equal models are equal files.
            archive.writestr(zipfile.ZipInfo(name), _encode(name, value), method)


@contextmanager
def reading_members(path: str | Path, kind: str) -> Iterator[Members]:
    """Yield the members. A member that the block finds missing or malformed means a damaged file."""
    content = Path(path).expanduser().read_bytes()  # so that a bad offset is not taken for a disk's fault
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            check_expansion(path, len(content), sum(member.file_size for member in archive.infolist()))
            check_stamp(stated := json.loads(archive.read("format.json")), kind, path)
            members = {name: _decode(name, archive.read(name)) for name in archive.namelist()}
            yield upgraded_members(members, stated["version"])
    except InputError:
        raise
    except _SIGNS_OF_DAMAGE as error:
        raise InputError(
            f"{path} is not an entityrank {kind}, or is damaged or cut short ({type(error).__name__}: {error}); "
            "copy it again or make it anew"
        ) from error


def stored_kind(path: str | Path) -> str | None:
    """What a file says that it is, or None. Whoever reads it then reports any damage."""
    with suppress(OSError, *_SIGNS_OF_DAMAGE), zipfile.ZipFile(path) as archive:
        return str(json.loads(archive.open("format.json").read(1000))["kind"])
    return None


def _encode(name: str, value: Any) -> bytes:
    if name.endswith(_BYTES):
        return value
    if name.endswith(".npy"):
        buffer = io.BytesIO()
        np.save(buffer, value, allow_pickle=False)
        return buffer.getvalue()
    return (json.dumps(value, indent=1) if name.endswith(".json") else value).encode()


def _decode(name: str, content: bytes) -> Any:
    if name.endswith(_BYTES):
        return content
    if name.endswith(".npy"):
        return np.load(io.BytesIO(content), allow_pickle=False)
    return json.loads(content) if name.endswith(".json") else content.decode().replace("\r\n", "\n")
