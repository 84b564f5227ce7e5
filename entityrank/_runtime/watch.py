"""Learn that some files have not changed, without looking at each.

Linux queues an inotify event before the call that changed a file returns, so an empty queue is proof. Wherever
there is no such proof (another system, a network disk, the user's limit of watches), the answer is "perhaps".
"""

import ctypes
import errno
import os
import select
import sys
import weakref
from functools import cache
from pathlib import Path

_ANY_CHANGE = 0xFCE  # all the events of inotify(7) but those of opening and reading
_NOTHING_TO_READ = (errno.ENOENT, errno.EACCES, errno.ELOOP, errno.ENOTDIR)  # its folder tells if that ends
_LOCAL = {"ext2", "ext3", "ext4", "xfs", "btrfs", "zfs", "f2fs", "tmpfs", "overlay", "vfat", "exfat"}


class Watch:
    """Add each file and folder before looking at it. A watch that is not `wanted` costs nothing, and proves nothing."""

    def __init__(self, wanted: bool = False) -> None:
        self._paths: dict[str, tuple[int, ...]] = {}
        self._mounts = _mounts() if wanted else ""
        self._remote = _remote_devices(self._mounts)
        self._queue = _libc().inotify_init1(os.O_CLOEXEC) if self._mounts else -1
        self._close = weakref.finalize(self, _close, self._queue)

    def add(self, path: str) -> None:
        """Watch a file, under all its names, or the list of a folder's files."""
        if self._queue < 0:
            return
        if _libc().inotify_add_watch(self._queue, os.fsencode(path), _ANY_CHANGE) < 0:
            is_blind = ctypes.get_errno() not in _NOTHING_TO_READ
        else:
            is_blind = not self._remote.isdisjoint(_identity(path)[:1])
        if is_blind:
            self._close()
            self._queue = -1

    def add_path(self, path: str) -> None:
        """Watch where a path leads, which changes with any link or folder along it."""
        if self._queue >= 0 and path not in self._paths:
            self._paths[path] = _identity(path)

    def may_have_changed(self) -> bool:
        if self._queue < 0:
            return True
        events = select.poll()
        events.register(self._queue, select.POLLIN)
        return (
            bool(events.poll(0))
            or any(_identity(path) != then for path, then in self._paths.items())
            or _mounts() != self._mounts
        )


@cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


def _close(queue: int) -> None:
    if queue >= 0:
        os.close(queue)


def _identity(path: str) -> tuple[int, ...]:
    try:
        status = os.stat(path)  # noqa: PTH116 (far quicker)
    except OSError:
        return ()
    return status.st_dev, status.st_ino, status.st_mode


def _mounts() -> str:
    table = Path("/proc/self/mountinfo")
    return table.read_text(errors="replace") if sys.platform == "linux" and table.exists() else ""


def _remote_devices(mounts: str) -> set[int]:
    """Those that may be written to without this kernel's knowledge."""
    return {
        os.makedev(*map(int, line.split()[2].split(":")))
        for line in mounts.splitlines()
        if line.partition(" - ")[2].partition(" ")[0] not in _LOCAL
    }
