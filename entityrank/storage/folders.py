"""A stored folder: files, and a manifest with their sizes and checksums. Any other file in it is the user's."""

import json
import mmap
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from entityrank.errors import InputError
from entityrank.storage.versions import check_stamp, stamp

# Each block has a checksum, so that a reader of a large file checks only what it uses.
BLOCK_BYTES = 1 << 18
_DIGITS = 8  # of a CRC-32, in hexadecimal


class FolderKind(NamedTuple):
    name: str
    manifest: str
    command: str  # that makes one
    version_1_sizes: Callable[
        [dict[str, Any]], dict[str, int | None]
    ]  # its files, by the manifest of that time

    def is_at(self, path: object) -> bool:
        try:
            return isinstance(path, str | Path) and (Path(path).expanduser() / self.manifest).is_file()
        except (OSError, RuntimeError):  # too long for a name, or nobody's home
            return False


def shard_name(number: int) -> str:
    return f"part-{number:05d}.parquet"


# Parquet readers pass over names that start with an underscore, so a table's folder opens as one table.
TABLE = FolderKind(
    "feature table",
    "_manifest.json",
    "entityrank extract SRC -o DIR",
    lambda facts: dict.fromkeys(["_features.zip", *map(shard_name, range(facts["shards"]))]),
)
INDEX = FolderKind(
    "search index", "entityrank-index.json", "entityrank index DOC... -o DIR", lambda facts: facts["bytes"]
)


class StoredFolder:
    """`facts` is the manifest. Files of format version 1 have no checksums, and are taken as they are."""

    def __init__(self, path: str | Path, kind: FolderKind) -> None:
        self.path, self.kind = Path(path).expanduser(), kind
        if not kind.is_at(path):
            raise InputError(f"{path} is not a {kind.name}; make one with `{kind.command}`")
        with self.reading(kind.manifest):
            self.facts: dict[str, Any] = {
                "kind": kind.name,
                **json.loads((self.path / kind.manifest).read_bytes()),
            }
            check_stamp(self.facts, kind.name, path)
            if "files" not in self.facts:
                self.files: dict[str, dict[str, Any]] = {
                    name: {"bytes": size} for name, size in kind.version_1_sizes(self.facts).items()
                }
            elif self.facts.pop("checksum") == _checksum_of(self.facts):
                self.files = self.facts["files"]
            else:
                raise ValueError("it has changed since it was written")

    def check_sizes(self) -> None:
        """Find any file that is missing or cut short, without reading it."""
        for name, entry in self.files.items():
            with self.reading(name):
                if entry["bytes"] not in (None, (self.path / name).stat().st_size):
                    raise ValueError("it is cut short or changed")

    def read(self, name: str) -> bytes:
        """A whole file, checked."""
        with self.reading(name):
            content = (self.path / name).read_bytes()
            CheckedFile(self, name, content).check()
            return content

    def mapped(self, name: str) -> "CheckedFile":
        """A file of which nothing is read yet. It outlives a replacement of the folder."""
        with self.reading(name), (self.path / name).open("rb") as file:
            return CheckedFile(self, name, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))

    @contextmanager
    def reading(self, name: str = "") -> Iterator[None]:
        """Whatever the block finds missing or malformed means that this file is damaged."""
        try:
            yield
        except (InputError, PermissionError):
            raise
        except (OSError, EOFError, AttributeError, LookupError, TypeError, ValueError, RuntimeError) as error:
            raise InputError(
                f"{self.path / name} cannot be read ({error}); the {self.kind.name} is damaged, "
                f"so copy it again or make it again with `{self.kind.command}`"
            ) from error


class CheckedFile:
    """Call `check` for a range of `content` before using it. No block is checked twice."""

    def __init__(self, folder: StoredFolder, name: str, content: bytes | mmap.mmap) -> None:
        self.content = memoryview(content)
        self._folder, self._name, self._entry = folder, name, folder.files[name]
        self._checked: set[int] = set()
        if self._entry["bytes"] not in (None, len(content)):
            raise ValueError("it is cut short or changed")

    def check(self, start: int = 0, stop: int | None = None) -> None:
        if "crc32" not in self._entry:
            return
        stop = len(self.content) if stop is None else min(stop, len(self.content))
        for block in set(range(start // BLOCK_BYTES, -(-stop // BLOCK_BYTES))) - self._checked:
            found = _crc(self.content[block * BLOCK_BYTES : (block + 1) * BLOCK_BYTES])
            if not self._entry["crc32"].startswith(found, block * _DIGITS):
                with self._folder.reading(self._name):
                    raise ValueError("its bytes have changed since it was written")
            self._checked.add(block)


def write_manifest(folder: Path, kind: FolderKind, facts: dict[str, Any]) -> None:
    files = {}
    for path in sorted(set(folder.iterdir()) - {folder / kind.manifest}):
        with path.open("rb") as file:
            blocks = "".join(_crc(block) for block in iter(lambda: file.read(BLOCK_BYTES), b""))
        files[path.name] = {"bytes": path.stat().st_size, "crc32": blocks}
    facts = json.loads(json.dumps({**stamp(kind.name), **facts, "files": files}))
    (folder / kind.manifest).write_text(json.dumps({**facts, "checksum": _checksum_of(facts)}, indent=1))


def _checksum_of(facts: dict[str, Any]) -> str:
    return _crc(json.dumps(facts, sort_keys=True).encode())


def _crc(content: bytes | memoryview) -> str:
    return f"{zlib.crc32(content):0{_DIGITS}x}"
