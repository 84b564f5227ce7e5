"""Where caches live, and how an entry proves that it is whole. A damaged cache costs only time."""

import os
from hashlib import blake2b
from pathlib import Path

from platformdirs import user_cache_path

from entityrank.errors import InputError

_DEFAULT_MEGABYTES = 2000
_SEAL_BYTES = 8


def cache_folder() -> Path:
    return Path(os.environ.get("ENTITYRANK_CACHE") or user_cache_path("entityrank"))


def cache_limit() -> int:
    """The most bytes that one cache may hold."""
    megabytes = os.environ.get("ENTITYRANK_CACHE_MB", _DEFAULT_MEGABYTES)
    try:
        return int(float(megabytes) * 1e6)
    except (ValueError, OverflowError):
        raise InputError(f"ENTITYRANK_CACHE_MB must be a number, not {megabytes!r}") from None


def sealed(content: bytes, key: object = "") -> bytes:
    return blake2b(str(key).encode() + content, digest_size=_SEAL_BYTES).digest() + content


def unsealed(entry: bytes, key: object = "") -> bytes | None:
    """What `sealed` was given, or None if the entry has changed since or belongs to another key."""
    content = entry[_SEAL_BYTES:]
    return content if sealed(content, key) == entry else None
