"""A stored folder: files, and a manifest with their checksums. It appears whole, and keeps the user's own files."""

import json
import mmap
import os
import shutil
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock, Timeout

from entityrank._runtime.archive import check_stamp, stamp
from entityrank._runtime.files import check_writable, naming_failure
from entityrank._runtime.migrate import version_1_files
from entityrank._runtime.permissions import Sources, derived_from, limit_readers
from entityrank._runtime.progress import log
from entityrank.errors import InputError

# Each block has a checksum, so that a reader of a large file checks only what it uses.
BLOCK_BYTES = 1 << 18
_DIGITS = 8  # of a CRC-32, in hexadecimal


class FolderKind(NamedTuple):
    name: str
    manifest: str
    command: str  # that makes one

    def is_at(self, path: object) -> bool:
        try:
            return isinstance(path, str | Path) and (Path(path).expanduser() / self.manifest).is_file()
        except (OSError, RuntimeError):  # too long for a name, or nobody's home
            return False


def shard_name(number: int) -> str:
    return f"part-{number:05d}.parquet"


# Parquet readers pass over names that start with an underscore, so a table's folder opens as one table.
TABLE = FolderKind("feature table", "_manifest.json", "entityrank extract SRC -o DIR")
INDEX = FolderKind("search index", "entityrank-index.json", "entityrank index DOC... -o DIR")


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
                self.files = version_1_files(self.facts)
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


_turns: dict[Path, threading.Lock] = {}


class Draft(NamedTuple):
    path: Path  # for the files, with no subfolders
    facts: dict[str, Any]  # for the manifest
    scratch: Path  # never outlasts the run


def check_destination(destination: str | Path, kind: FolderKind) -> None:
    """Refuse anything but a new folder, an empty one, or an earlier one of this kind."""
    check_writable(destination)
    path = Path(destination).expanduser()
    if os.path.ismount(path.resolve()):  # `Path.is_mount` raises on Windows before Python 3.12
        raise InputError(
            f"{destination} is a mount point, which cannot be replaced; choose a folder inside it"
        )
    if kind.is_at(path):
        try:
            StoredFolder(path, kind)
        except InputError as error:
            if not isinstance(error.__cause__, ValueError):  # a damaged manifest is a reason to replace it
                raise InputError(
                    f"{destination} cannot be replaced; choose another folder. {error}"
                ) from error
    elif path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{destination} exists and is not a {kind.name}; choose a new or empty folder")


@contextmanager
def writing_folder(
    destination: str | Path, kind: FolderKind, sources: Sources = None, *, resumable: bool = False
) -> Iterator[Draft]:
    """Yield a draft, which becomes `destination` if the block finishes.

    A `resumable` draft holds what a run that was cut short had written. Threads take turns; another process
    is refused. `sources` are as for `replacing_file`.
    """
    check_writable(destination)
    output = Path(destination).expanduser().resolve()
    work = output.with_name(f".{output.name}.partial")
    draft, earlier = Draft(work / "draft", {}, work / "scratch"), work / "earlier"
    with _turns.setdefault(work, threading.Lock()), naming_failure(destination), _locked(work, destination):
        try:
            _settle(earlier, output, kind)  # a kill can fall between the renames below, or just after them
            check_destination(destination, kind)
            shutil.rmtree(draft.scratch, ignore_errors=True)
            if not resumable:
                shutil.rmtree(draft.path, ignore_errors=True)
            draft.scratch.mkdir()
            draft.path.mkdir(exist_ok=True)
            for unfinished in filter(Path.is_dir, draft.path.glob(".partial-*")):
                shutil.rmtree(unfinished)
            with derived_from(()):  # the draft is private, and its readers are settled once, below
                yield draft
            write_manifest(draft.path, kind, draft.facts)
            _limit_readers(draft.path, output, kind, sources)
            is_working_folder = output.is_dir() and output.samefile(".")
            if output.is_dir():
                output.rename(earlier)
            draft.path.rename(output)
            if is_working_folder:  # or every relative path would lead into the deleted one
                os.chdir(output)
        finally:
            _settle(earlier, output, kind)
            shutil.rmtree(draft.scratch, ignore_errors=True)
            if not (resumable and any(draft.path.glob("*"))):
                shutil.rmtree(draft.path, ignore_errors=True)


def _limit_readers(draft: Path, output: Path, kind: FolderKind, sources: Sources) -> None:
    """A file with no forerunner of its name takes after the earlier manifest."""
    forerunners = {draft: output}
    for path in draft.iterdir():
        path.chmod(draft.stat().st_mode & 0o666)  # what a new file gets, whoever wrote it
        forerunners[path] = output / (path.name if (output / path.name).exists() else kind.manifest)
    limit_readers(forerunners, output, sources)


@contextmanager
def _locked(work: Path, destination: str | Path) -> Iterator[None]:
    """Hold the folder `work`, and remove it afterwards unless it holds a draft."""
    work.mkdir(mode=0o700, parents=True, exist_ok=True)  # nobody else reads a draft or its scratch
    try:
        lock = FileLock(work / "lock", timeout=0).acquire()
    except Timeout:
        raise InputError(
            f"another run is writing {destination}; wait for it or choose another folder"
        ) from None
    with lock:
        try:
            yield
        finally:
            if not any(path.is_dir() for path in work.iterdir()):
                shutil.rmtree(work, ignore_errors=True)


def _settle(earlier: Path, output: Path, kind: FolderKind) -> None:
    """Put the earlier folder back if no new one came. Otherwise delete what it lists, and move the rest over."""
    if not earlier.exists():
        return
    if not output.exists():
        earlier.rename(output)
        return
    listed = set()
    with suppress(InputError):  # without a manifest, any file may be the user's
        listed = {kind.manifest, *StoredFolder(earlier, kind).files}
    # The user's files go first and the manifest last, so that this can be taken up again.
    for path in sorted(earlier.iterdir(), key=lambda path: (path.name == kind.manifest, path.name in listed)):
        if path.name in listed:
            path.unlink()
            continue
        kept = output / path.name
        while os.path.lexists(kept):
            kept = kept.with_name(f"_kept-{kept.name}")
        if kept.name != path.name:
            log.warning("%s is now %s, since the new %s uses its name", path.name, kept, kind.name)
        path.rename(kept)
    earlier.rmdir()
