"""No output takes the place of an input."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from entityrank._runtime.files import check_writable, is_stream
from entityrank._runtime.folders import INDEX, TABLE, StoredFolder
from entityrank.errors import InputError

# A feature set may name any number of these, and no command writes one.
_CODE_SUFFIXES = (".py", ".toml")


def check_outputs(outputs: Iterable[str | Path | None], inputs: Iterable[str | Path] = ()) -> None:
    """Refuse files that cannot be written, are named twice, or are among the inputs or in their folders."""
    named: dict[Path, str | Path] = {}
    for output in filter(None, outputs):
        path = Path(output).expanduser()
        with suppress(OSError):
            if is_stream(path):
                continue
        check_writable(output)
        if path.is_dir():
            raise InputError(f"{output} is a folder; give the name of a file to write")
        if path.resolve() in named:
            raise InputError(f"{output} is named for two outputs; give each its own file")
        named[path.resolve()] = output
    existing = {identity: output for path, output in named.items() if (identity := _identity(path))}
    for source in inputs if existing else ():
        for path in _files_of(Path(source).expanduser()):
            if (identity := _identity(path)) in existing:
                remedy = f"write outside {source}" if Path(source).is_dir() else "write to another file"
                raise InputError(f"{existing[identity]} is also an input; {remedy}")
    for path, output in named.items():
        if path.suffix.lower() in _CODE_SUFFIXES and path.exists():
            raise InputError(
                f"{output} is your own code, and perhaps is also an input; write to another file"
            )


def _identity(path: Path) -> tuple[int, int] | None:
    """The same for every name of a file."""
    with suppress(OSError):
        return (status := path.stat()).st_dev, status.st_ino
    return None


def _files_of(source: Path) -> Iterable[Path]:
    for kind in (TABLE, INDEX):
        if kind.is_at(source):
            return [source / name for name in (kind.manifest, *StoredFolder(source, kind).files)]
    return source.rglob("*") if source.is_dir() else [source]
