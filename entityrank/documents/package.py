"""The zip files of XML parts that Office, OpenDocument and EPUB files are."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element, fromstring

from entityrank._runtime import limits
from entityrank.errors import InputError

COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # holds Office's older formats, and the newer ones when encrypted
MOST_NESTED_FILES = 8  # mail attached to mail, or documents embedded in documents
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
_LOCKED = "this needs a password; save it without one"
_MARKUP = (".xml", ".rels", ".html", ".htm", ".xhtml", ".opf", ".mht", ".rtf", ".txt")


class Relationship(NamedTuple):
    kind: str  # the end of its type, which is the same in Strict files: `styles`, `header`
    part: str


def open_package(content: bytes, most_markup_bytes: int | None = None) -> zipfile.ZipFile:
    """Its size is checked first. zipfile reads no more of a member than its stated size."""
    if content.startswith(COMPOUND_FILE):
        older = "this is in Office's older format, whatever its name; open it and save it in the newer one"
        raise InputError(_LOCKED if _ENCRYPTED in content else older)
    archive = zipfile.ZipFile(io.BytesIO(content))
    limits.check_expansion("", len(content), sum(member.file_size for member in archive.infolist()))
    most = limits.MOST_MARKUP_BYTES if most_markup_bytes is None else most_markup_bytes
    limits.check_count(markup_bytes(archive), most, "decompressed, this", "bytes of markup", "split it up")
    manifest = "META-INF/manifest.xml"
    if manifest in archive.namelist() and b"encryption-data" in archive.read(manifest):
        raise InputError(_LOCKED)
    return archive


def markup_bytes(archive: zipfile.ZipFile) -> int:
    return sum(each.file_size for each in archive.infolist() if each.filename.lower().endswith(_MARKUP))


def read_part(archive: zipfile.ZipFile, name: str) -> bytes:
    """A part can have any name, so `open_package` may not have counted it as markup."""
    size = archive.getinfo(name).file_size
    limits.check_count(size, limits.MOST_MARKUP_BYTES, "decompressed, this", "bytes of markup", "split it up")
    return archive.read(name)


def parsed(xml: bytes) -> Element:
    """XML without its namespaces, which are all that sets Strict files apart."""
    root, local = fromstring(xml), cache(lambda name: name.rpartition("}")[2])
    for element in root.iter():
        element.tag = local(element.tag)
        if stated := element.items():
            element.attrib = {local(name): value for name, value in stated}
    return root


def beside(part: str, target: str) -> str:
    """The name of the part that a link in `part` leads to."""
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(part), unquote(target))).lstrip("/")


def relationships(archive: zipfile.ZipFile, part: str) -> dict[str, Relationship]:
    """The parts that one refers to, by id. Those outside the file, or missing from it, are left out."""
    names = {unquote(name).lower(): name for name in archive.namelist()}
    folder, name = posixpath.split(part)
    listed = names.get(posixpath.join(folder, "_rels", f"{name}.rels").lower())
    return {
        each.get("Id", ""): Relationship(each.get("Type", "").rpartition("/")[2], found)
        for each in (parsed(archive.read(listed)) if listed else ())
        if each.get("TargetMode") != "External"
        and (found := names.get(beside(part, each.get("Target", "")).lower()))
    }


def children(parent: Element, tag: str, wrappers: tuple[str, ...]) -> Iterator[Element]:
    """The children with a tag, including those inside `wrappers`."""
    for child in parent:
        if child.tag == tag:
            yield child
        elif child.tag in wrappers:
            yield from children(child, tag, wrappers)


def whole_number(text: str | None, default: int = 0) -> int:
    return int(found[0]) if (found := re.match(r"-?\d{1,9}", text or "")) else default
