"""The files in a source, as streams of decompressed bytes. Nothing is unpacked to disk."""

import io
import os
import posixpath
import re
import tarfile
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, Literal, NamedTuple

from xopen import xopen

from entityrank._runtime.limits import check_expansion
from entityrank.errors import InputError

HEAD_BYTES = 1 << 20
_COMPRESSION_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
_OFFICE_SUFFIXES = (
    *(".docx", ".docm", ".pptx", ".pptm", ".odt", ".ods", ".odp", ".epub"),
    *(".xlsx", ".xlsm", ".xltx", ".xltm", ".xlsb", ".xls"),
)
_ABOUT_DATA = ("readme", "license", "licence", "copying")
_CLUTTER = re.compile(
    r"thumbs\.db|desktop\.ini|~\$.*|~.*\.tmp"
)  # the last two are Office's, while a file is open
LEADS_OUT = "this link leads out of the folder, so it is not followed; to include its target, name that too"
INDEX_MANIFEST = "entityrank-index.json"


class SourceFile(NamedTuple):
    place: str  # for messages: the path, and the member if it is in an archive
    name: PurePosixPath  # inside its folder or archive, without the compression's suffix
    head: bytes  # the first HEAD_BYTES
    stream: IO[bytes]  # from the first byte; valid until the next file is asked for
    named: bool  # the user gave this very file, rather than what holds it
    path: Path | None = None  # of the file itself, or of its archive
    is_member: bool = False


Wanted = Callable[[str], bool]


class Listed(NamedTuple):
    """Something below a folder. A `closed` folder may not be listed, and an `outside` link leads out."""

    name: str
    kind: Literal["file", "folder", "closed", "outside"]
    is_link: bool = False


def source_files(source: Path, readmes: bool = False) -> Iterator[SourceFile]:
    """Yield a file, or the files of a folder or archive. Its READMEs and licences come only on request."""
    for name in folder_files(source, readmes) if source.is_dir() else [""]:
        yield from file_or_members(source / name, name, readmes)


def folder_files(folder: Path, readmes: bool = False) -> list[str]:
    """The names of the files below a folder, wherever its links lead, as those of a downloaded data set do.

    A broken link, or a folder that may not be listed, is named too, so that reading it says what is wrong.
    """
    return [each.name for each in walk(folder, readmes) if each.kind != "folder"]


def walk(folder: Path, readmes: bool, given: Iterable[Path] | None = None) -> Iterator[Listed]:
    """What is below a folder, in order. Each folder comes before it is listed, and none is entered twice.

    With `given`, all the sources that the user named, no link is followed out of the folder. One that leads
    into another of them is dropped, since its target is read there.
    """
    root, entered = Path(os.path.realpath(folder)), set[Path]()
    named = cache(lambda: {Path(os.path.realpath(each)) for each in given or ()})
    waiting = [Listed(".", "folder")]
    while waiting:
        item = waiting.pop()
        if item.is_link and given is not None and os.path.exists(root / item.name):  # noqa: PTH110
            target = (root / item.name).resolve()
            if not target.is_relative_to(root):
                if named().isdisjoint([target, *target.parents]):
                    yield item._replace(kind="outside")
                continue
        if item.kind == "file":
            yield item
        elif (real := (root / item.name).resolve()) not in entered:
            entered.add(real)
            yield item
            try:
                waiting += _listed(real, f"{item.name}/".removeprefix("./"), readmes)
            except OSError:
                yield item._replace(kind="closed")


def _listed(folder: Path, start: str, readmes: bool) -> list[Listed]:
    """A folder's own files and folders, the last first. Those of an index are no documents."""
    with os.scandir(f"{folder}/.") as found:  # with the dot, this needs leave to enter as well as to list
        entries = {entry.name: entry for entry in found}
    listed = []
    for name in () if INDEX_MANIFEST in entries else sorted(entries, reverse=True):
        entry = entries[name]
        is_link = entry.is_symlink()
        if is_link and not os.path.exists(entry):  # noqa: PTH110
            is_folder, is_file = False, True
        else:
            is_folder, is_file = entry.is_dir(), entry.is_file()
        if (is_file or is_folder) and _is_data(name, readmes or is_folder):
            listed.append(Listed(start + name, "folder" if is_folder else "file", is_link))
    return listed


def file_or_members(path: Path, name: str, readmes: bool) -> Iterator[SourceFile]:
    """`name` is the file's name within the folder that the user gave, or empty if they gave the file."""
    with _explaining_failure(str(path)), path.open("rb") as stream:
        file = _decompressed(stream, str(path), name or path.name, named=not name)
        for each in _unpacked(file, path, path.stat().st_size, readmes):
            yield each._replace(path=path, is_member=each is not file)


def attached_files(content: bytes, place: str, name: str) -> Iterator[SourceFile]:
    """A file that came inside another, or its members if it is an archive."""
    with _explaining_failure(place):
        file = _decompressed(io.BytesIO(content), place, name)
        yield from _unpacked(file, io.BytesIO(content), len(content), readmes=True)


def _unpacked(file: SourceFile, stored: Path | IO[bytes], size: int, readmes: bool) -> Iterator[SourceFile]:
    wanted, is_zip = partial(_is_data, readmes=readmes), file.head.startswith((b"PK\x03\x04", b"PK\x05\x06"))
    if is_zip and file.name.suffix.lower() not in _OFFICE_SUFFIXES:
        return _zip_members(stored, size, file.place, wanted)
    if file.head[257:263] in (b"ustar\0", b"ustar ") or file.name.suffix == ".tar":
        return _tar_members(file, wanted)
    return iter([file])


def neighbours(
    file: SourceFile, paths: Collection[str], read: Callable[[SourceFile], str]
) -> Callable[[str], Iterator[str]]:
    """A function that reads one of `paths`, if it exists. They start at the file's folder, even in an archive."""
    if file.path and file.is_member:  # one pass gets them all, since a compressed archive cannot be searched
        wanted = {posixpath.normpath(file.name.parent / path): path for path in paths}
        members = (each for each in source_files(file.path) if str(each.name) in wanted)
        texts = {wanted[str(each.name)]: read(each) for each in members}
        return lambda path: iter([texts[path]] if path in texts else [])
    folder = (file.path or Path()).parent
    return lambda path: (
        read(each)
        for ending in ("", *_COMPRESSION_SUFFIXES)
        if (folder / (path + ending)).is_file()
        for each in source_files(folder / (path + ending))
    )


def _zip_members(stored: Path | IO[bytes], size: int, place: str, wanted: Wanted) -> Iterator[SourceFile]:
    with zipfile.ZipFile(stored) as archive:
        # zipfile reads no more of a member than its stated size.
        check_expansion(place, size, sum(member.file_size for member in archive.infolist()))
        for member in sorted(archive.infolist(), key=lambda member: member.filename.split("/")):
            if not member.is_dir() and wanted(member.filename):
                with archive.open(member) as stream:
                    yield _decompressed(stream, f"{place}, member {member.filename}", member.filename)


def _tar_members(file: SourceFile, wanted: Wanted) -> Iterator[SourceFile]:
    with tarfile.open(fileobj=file.stream, mode="r|", encoding="utf-8") as opened:
        archive: Any = opened  # `members` and `fileobj` are not in the type stubs
        while member := archive.next():
            archive.members.clear()  # tarfile would keep every header that it has passed
            if member.issparse():  # its holes would be read as zeros, however many
                raise InputError(f"{file.place}, member {member.name}: pack this again without --sparse")
            if member.isfile() and wanted(member.name):
                place = f"{file.place}, member {member.name}"
                yield _decompressed(archive.extractfile(member), place, member.name)
        # tarfile takes a cut or damaged header for the end. A true end has a second block of zeros.
        if archive.fileobj.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
            raise EOFError("the archive stops before its end mark")
    file.stream.read(HEAD_BYTES)  # the compression's checksum comes after the padding


def _is_data(name: str, readmes: bool) -> bool:
    parts = name.lower().split("/")
    hidden = any(part.startswith((".", "__macosx")) and part not in (".", "..") for part in parts)
    return (
        not hidden
        and not _CLUTTER.fullmatch(parts[-1])
        and (readmes or parts[-1].partition(".")[0] not in _ABOUT_DATA)
    )


def _decompressed(stream: IO[bytes], place: str, name: str, named: bool = False) -> SourceFile:
    with _explaining_failure(place):
        # Given no name, xopen goes by content, which stays true when a browser has decompressed a download.
        stored = _Replay(b"", stream, place)
        plain = xopen(io.BufferedReader(stored), "rb", threads=0)
        head = plain.read(HEAD_BYTES)
    path = PurePosixPath(name)
    if path.suffix.lower() in _COMPRESSION_SUFFIXES:
        path = path.with_name(path.stem)
    return SourceFile(
        place, path, head, io.BufferedReader(_Replay(head, plain, place, stored), 1 << 16), named
    )


class _Replay(io.RawIOBase):
    """Bytes that were already taken from a stream that cannot seek, and then the rest of that stream.

    `stored` is the stream that this one is decompressed from.
    """

    def __init__(self, taken: bytes, rest: IO[bytes], place: str, stored: "_Replay | None" = None) -> None:
        self._taken, self._rest, self._place, self._stored = io.BytesIO(taken), rest, place, stored
        self._given = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with _explaining_failure(self._place):
            data = self._taken.read(len(buffer)) or self._rest.read(len(buffer))
        buffer[: len(data)] = data
        self._given += len(data)
        if self._stored is not None:
            check_expansion(self._place, self._stored._given, self._given)
        return len(data)


@contextmanager
def _explaining_failure(place: str) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except PermissionError as error:
        raise InputError(f"{place}: you may not read this file; change its permissions") from error
    except FileNotFoundError as error:
        raise InputError(f"{place}: this is gone, or links to nothing; mend or remove the link") from error
    except Exception as error:  # each decompressor has error types of its own, with no common base
        raise InputError(
            f"{place}: the file is cut short, damaged or encrypted ({error}); get a sound copy"
        ) from error
