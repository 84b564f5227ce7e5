"""A stored folder that appears whole or not at all, and keeps whatever the user has put in the earlier one."""

import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock, Timeout

from entityrank.errors import InputError
from entityrank.progress import log
from entityrank.storage.folders import FolderKind, StoredFolder, write_manifest
from entityrank.storage.output import check_writable, naming_full_disk

_turns: dict[Path, threading.Lock] = {}


class Draft(NamedTuple):
    path: Path  # for the files, with no subfolders
    facts: dict[str, Any]  # for the manifest
    scratch: Path  # never outlasts the run


def check_destination(destination: str | Path, kind: FolderKind) -> None:
    """Refuse anything but a new folder, an empty one, or an earlier one of this kind."""
    check_writable(destination)
    path = Path(destination).expanduser()
    if path.resolve().is_mount():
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
def writing_folder(destination: str | Path, kind: FolderKind, *, resumable: bool = False) -> Iterator[Draft]:
    """Yield a draft, which becomes `destination` if the block finishes.

    A `resumable` draft holds what a run that was cut short had written. Threads take turns; another process
    is refused.
    """
    check_writable(destination)
    output = Path(destination).expanduser().resolve()
    work = output.with_name(f".{output.name}.partial")
    draft, earlier = Draft(work / "draft", {}, work / "scratch"), work / "earlier"
    with _turns.setdefault(work, threading.Lock()), naming_full_disk(destination), _locked(work, destination):
        try:
            _settle(earlier, output, kind)  # a kill can fall between the renames below, or just after them
            check_destination(destination, kind)
            shutil.rmtree(draft.scratch, ignore_errors=True)
            if not resumable:
                shutil.rmtree(draft.path, ignore_errors=True)
            draft.scratch.mkdir()
            draft.path.mkdir(exist_ok=True)
            yield draft
            write_manifest(draft.path, kind, draft.facts)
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


@contextmanager
def _locked(work: Path, destination: str | Path) -> Iterator[None]:
    """Hold the folder `work`, and remove it afterwards unless it holds a draft."""
    work.mkdir(parents=True, exist_ok=True)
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
