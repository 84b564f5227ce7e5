"""What holds the text of some files may be read by nobody who may not read them all."""
# There may be many thousands of sources, and `os.path` is far quicker.
# ruff: noqa: PTH112, PTH114, PTH116, PTH118, PTH208

import os
import stat
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path

Sources = Iterable[str | Path] | None
# For each file or folder that keeps someone out: the one group that it lets in, or None.
Barriers = dict[str, int | None]

_ACCESS_LIST = "system.posix_acl_access"
_barriers_in_force: ContextVar[Callable[[], Barriers] | None] = ContextVar("barriers", default=None)


@contextmanager
def derived_from(sources: Sources) -> Iterator[None]:
    """Name the sources of whatever the block writes without naming its own. None changes nothing."""
    found = _barriers_in_force.get() if sources is None else cache(lambda: _barriers(sources))
    token = _barriers_in_force.set(found)
    try:
        yield
    finally:
        _barriers_in_force.reset(token)


def limit_readers(forerunners: Mapping[Path, Path], destination: Path, sources: Sources) -> None:
    """Give each new file or folder the mode and group of its forerunner, less the readers that a source lacks."""
    with derived_from(sources):
        find_barriers = _barriers_in_force.get()
    barriers = find_barriers() if find_barriers else {}
    # A folder that holds the destination too keeps the same people out of both.
    above = set(map(str, destination.parents))
    groups = {group for path, group in barriers.items() if path not in above}
    for path, forerunner in forerunners.items():
        if forerunner.exists():
            _take_after(path, forerunner)
        elif not find_barriers:
            _clear(path, stat.S_IRWXG | stat.S_IRWXO)
        elif len(groups) == 1:
            _change_owner(path, -1, *groups)
        if groups:
            is_their_group = groups == {path.stat().st_gid} and not _has_access_list(path)
            _clear(path, stat.S_IRWXO if is_their_group else stat.S_IRWXG | stat.S_IRWXO)


def _take_after(path: Path, forerunner: Path) -> None:
    earlier = forerunner.stat()
    _change_owner(path, -1, earlier.st_gid)
    _change_owner(path, earlier.st_uid, earlier.st_gid)
    with suppress(PermissionError):  # a file system without modes
        path.chmod(stat.S_IMODE(earlier.st_mode))
    if _has_access_list(forerunner):
        os.setxattr(path, _ACCESS_LIST, os.getxattr(forerunner, _ACCESS_LIST))
    if path.stat().st_gid != earlier.st_gid and not earlier.st_mode & stat.S_IROTH:
        _clear(path, stat.S_IRWXG)


def _change_owner(path: Path, user: int, group: int | None) -> None:
    if group is not None and hasattr(os, "chown"):
        with suppress(OSError):  # only a member may give a file to a group, and only root to a user
            os.chown(path, user, group)


def _clear(path: Path, bits: int) -> None:
    with suppress(PermissionError):  # a file system without modes
        path.chmod(stat.S_IMODE(path.stat().st_mode) & ~bits)


def _barriers(sources: Iterable[str | Path]) -> Barriers:
    from entityrank._runtime.sources import folder_files  # slow to import, for `--help`

    files: list[str] = []
    for source in map(os.path.expanduser, sources):
        if os.path.isdir(source):  # an index's files are not listed as documents
            names = folder_files(Path(source), readmes=True) or [".", *os.listdir(source)]
            files += [os.path.join(source, name) for name in names]
        else:
            files.append(source)
    real, paths = cache(os.path.realpath), set[str]()
    for file in files:
        folder, name = os.path.split(file)
        paths.add(real(file) if name == "." or os.path.islink(file) else os.path.join(real(folder), name))
    for folder in set(map(os.path.dirname, paths)):
        paths.update([folder, *map(str, Path(folder).parents)])
    barriers: Barriers = {}
    for path in paths:
        try:
            status = os.stat(path)
        except OSError:  # a pipe's name, or a file that has gone since it was read
            barriers[path] = None
            continue
        needed = stat.S_IXOTH if stat.S_ISDIR(status.st_mode) else stat.S_IROTH
        if not status.st_mode >> 3 & needed:
            barriers[path] = None
        elif not status.st_mode & needed:
            barriers[path] = None if _has_access_list(path) else status.st_gid
    return barriers


def _has_access_list(path: str | Path) -> bool:
    """With one, the group's bits of the mode no longer speak for the group."""
    try:
        return _ACCESS_LIST in os.listxattr(path)
    except (AttributeError, OSError):  # only Linux has the call
        return False
