"""Parses on disk, shared by every process and run that uses the same pipeline."""

import json
import sqlite3
from collections.abc import Collection, Mapping
from contextlib import closing, suppress
from pathlib import Path

from filelock import FileLock

from entityrank._runtime.cache import cache_folder, cache_limit, sealed, unsealed
from entityrank._runtime.progress import log

_LAYOUT = 2  # raise when the bytes of a parse change meaning
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)

_reported: set[Path] = set()


class ParseCache:
    """Bytes by integer key. When it passes its size limit, the oldest quarter of the entries goes."""

    def __init__(self, pipeline_id: str) -> None:
        self.path = cache_folder() / "parses" / f"{pipeline_id}.{_LAYOUT}.sqlite"
        self._limit = cache_limit()

    def get(self, keys: Collection[int]) -> dict[int, bytes]:
        if self._limit <= 0 or not keys:
            return {}
        query = "SELECT key, CAST(arcs AS BLOB) FROM parses WHERE key IN (SELECT value FROM json_each(?))"
        try:
            with closing(_connect(self.path)) as database:
                rows = database.execute(query, [json.dumps(list(keys))]).fetchall()
        except (sqlite3.Error, OSError) as error:
            self._give_up(error)
            return {}
        return {key: content for key, entry in rows if (content := unsealed(entry or b"", key)) is not None}

    def put(self, entries: Mapping[int, bytes]) -> None:
        if self._limit <= 0 or not entries:
            return
        try:
            with closing(_connect(self.path)) as database, database:
                rows = ((key, sealed(content, key)) for key, content in entries.items())
                database.executemany("INSERT OR REPLACE INTO parses VALUES (?, ?)", rows)
                while _bytes_used(database) > self._limit and _drop_oldest(database):
                    pass
        except (sqlite3.Error, OSError) as error:
            self._give_up(error)

    def _give_up(self, error: Exception) -> None:
        # A cache only saves time, so a broken one must not stop the work.
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE:
            for ending in ("", "-wal", "-shm"):
                with suppress(OSError):
                    Path(f"{self.path}{ending}").unlink()
        if self.path.parent not in _reported:
            log.warning(
                "Going on without the parse cache %s (%s); it is safe to delete, and ENTITYRANK_CACHE moves it",
                *(self.path, error),
            )
        _reported.add(self.path.parent)
        self._limit = 0


def _connect(path: Path) -> sqlite3.Connection:
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.parent.stat().st_mode & 0o077:  # parses tell of every text that was read
        path.parent.chmod(0o700)
    # SQLite does not wait its turn when two processes switch a new file to WAL at once.
    with FileLock(path.with_suffix(".lock")):
        database = sqlite3.connect(path, timeout=120)
        database.executescript(
            "PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
            "CREATE TABLE IF NOT EXISTS parses (key INTEGER NOT NULL UNIQUE, arcs BLOB NOT NULL)"
        )
    return database


def _bytes_used(database: sqlite3.Connection) -> int:
    pages, free, size = (
        database.execute(f"PRAGMA {name}").fetchone()[0]
        for name in ("page_count", "freelist_count", "page_size")
    )
    return (pages - free) * size


def _drop_oldest(database: sqlite3.Connection) -> int:
    quarter = "SELECT (3 * min(rowid) + max(rowid)) / 4 FROM parses"
    return database.execute(f"DELETE FROM parses WHERE rowid <= ({quarter})").rowcount
