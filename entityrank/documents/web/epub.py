"""EPUB, whose chapters are web pages."""

import re
from collections.abc import Iterator

from entityrank._runtime.limits import MOST_DOCUMENT_BYTES, check_count
from entityrank.documents.blocks import Block
from entityrank.documents.charsets import declared_charset, decoded
from entityrank.documents.package import beside, open_package, parsed, read_part
from entityrank.documents.web.html import html_blocks
from entityrank.errors import InputError

_FIELDS = {"title": "Title", "creator": "Author", "publisher": "Publisher"}
_ENCRYPTION = "META-INF/encryption.xml"
# A reader sees no title, and to an HTML parser XHTML's <script/> or <s/> would never end.
_TITLE = re.compile(r"<title>[^<]*</title>")
_EMPTY_ELEMENT = re.compile(r"<(?!br\b)(\w++)([^<>]*+)(?<=/)>")
_SHEET = re.compile(r"""<link\b(?![^<>]*alternate)[^<>]*href=["']([^"'<>]+\.css)["'][^<>]*>""")


def epub_blocks(content: bytes) -> Iterator[Block]:
    archive = open_package(content)
    names = set(archive.namelist())
    path = parsed(archive.read("META-INF/container.xml")).findall(".//rootfile")[0].attrib["full-path"]
    package = parsed(read_part(archive, path))
    files = {item.get("id"): beside(path, item.get("href", "")) for item in package.iter("item")}
    chapters = dict.fromkeys(files[each.get("idref")] for each in package.iter("itemref"))
    locked = parsed(archive.read(_ENCRYPTION)).iter("CipherReference") if _ENCRYPTION in names else ()
    if any(beside("", each.get("URI", "")) in chapters for each in locked):
        raise InputError("this book is locked by its seller (DRM); get a copy that is not")
    for name, label in _FIELDS.items():
        texts = ((each.text or "").strip() for each in package.iter(name))
        yield from (Block(text, "field", row=label) for text in texts if text)
    size = 0
    for name in chapters:
        page = decoded(stored := read_part(archive, name), declared_charset(stored))
        sheets = dict.fromkeys(beside(name, link) for link in _SHEET.findall(page))
        style = "".join(
            f"<style>{decoded(read_part(archive, each), '')}</style>" for each in sheets if each in names
        )
        size += len(style) + len(page)
        check_count(
            size, MOST_DOCUMENT_BYTES, "with each chapter's styles, this", "characters", "split it up"
        )
        yield from html_blocks(style + _EMPTY_ELEMENT.sub(r"<\1\2></\1>", _TITLE.sub("", page)))
