"""The formats of unlabelled text, by name. A file has the first format in its table that recognises it."""

import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from entityrank._runtime import limits
from entityrank._runtime.limits import check_expansion
from entityrank._runtime.progress import log
from entityrank._runtime.text_file import TextFile, composed
from entityrank.data.example import Document
from entityrank.data.formats import Format, articles, json_lines, rows, story, table
from entityrank.data.formats.structured import StructuredDocument
from entityrank.documents import html, mail, markdown, office, pdf, spreadsheets
from entityrank.documents.blocks import NOTICE, Block, written_out
from entityrank.errors import InputError

_HTML_START = re.compile(r"<!doctype html|<html", re.IGNORECASE)
_DECLARES_CHARSET = re.compile(rb"<meta[^>]*charset", re.IGNORECASE)
_FLATE_STREAM = re.compile(rb"stream\r?\n(x.*?)(?:endstream|\Z)", re.DOTALL)
_TYPE_SUFFIX = re.compile(r"\.[a-z]\w*")  # unlike the end of Apache-2.0
_TEXT_SUFFIXES = (".txt", ".text", ".rst", ".adoc", ".org", ".log")
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # holds Office's older formats, and the newer ones when encrypted
_MARKUP = (".xml", ".rels", ".html", ".htm", ".xhtml", ".opf")

NEWER_FORMATS = {
    **dict.fromkeys((".doc", ".pages"), ".docx"),
    **dict.fromkeys((".xls", ".xlsb", ".ods", ".numbers"), ".xlsx"),
    **dict.fromkeys((".ppt", ".odp"), ".pptx"),
    **dict.fromkeys((".png", ".jpg", ".jpeg", ".tif", ".tiff"), "text, by OCR"),
}


@dataclass(frozen=True)
class _Structured(StructuredDocument, getattr(rows, "Structured", object)):  # type: ignore[misc]
    """Until the indexer asks for a StructuredDocument."""


def _is_text(file: TextFile) -> bool:
    return (
        file.named
        or file.suffix in _TEXT_SUFFIXES
        or (file.is_text and not _TYPE_SUFFIX.fullmatch(file.suffix))
    )


def _read_text(file: TextFile, as_saved: bool = False) -> Iterator[Document]:
    if (text := file.text()).strip():
        yield Document(file.name.stem, text if as_saved else composed(text).strip())


def _bytes(file: TextFile) -> bytes:
    return file.content(limits.MOST_DOCUMENT_BYTES)


def _text(file: TextFile) -> str:
    return composed(file.text())


def _page(file: TextFile) -> str | bytes:
    return file.content(file.limit) if _DECLARES_CHARSET.search(file.head[:1024]) else _text(file)


def _package(file: TextFile) -> bytes:
    """A zip of XML, whose size is checked first. zipfile reads no more of a member than its stated size."""
    content = _bytes(file)
    if content.startswith(_COMPOUND_FILE):
        raise InputError(
            f"this needs a password, or is in an older format; save it as {file.suffix} without one"
        )
    members = zipfile.ZipFile(io.BytesIO(content)).infolist()
    check_expansion(file.place, len(content), sum(member.file_size for member in members))
    markup = sum(member.file_size for member in members if member.filename.lower().endswith(_MARKUP))
    most = limits.MOST_WORD_MARKUP_BYTES if file.suffix.startswith(".doc") else limits.MOST_MARKUP_BYTES
    limits.check_count(markup, most, "decompressed, this", "bytes of markup", "split it up")
    return content


def _pdf(file: TextFile) -> bytes:
    """A PDF whose compressed streams, other than pictures, were measured first: PDFium unpacks whatever it meets."""
    content, total = _bytes(file), 0
    for found in _FLATE_STREAM.finditer(content):
        if b"/Image" not in content[max(found.start() - 400, 0) : found.start()].rpartition(b"endobj")[2]:
            with suppress(zlib.error):
                size = len(zlib.decompressobj().decompress(found[1], limits.MOST_MARKUP_BYTES + 1))
                limits.check_count(size, limits.MOST_MARKUP_BYTES, "a stream", "bytes or more", "split it up")
                check_expansion(file.place, len(content), total := total + size)
    return content


def _checked(blocks: Iterable[Block], file: TextFile, notices: list[Block]) -> Iterator[Block]:
    size = 0
    for block in blocks:
        if block.kind == NOTICE:
            log.warning("%s, %s", file.place, block.text)
            notices.append(block)
            continue
        size += len(block.text) + len(block.column)
        file.check_size(size, 0)
        text, row, column = map(composed, (block.text, block.row, block.column))
        yield block._replace(text=text, row=row, column=column)


def _read_blocks(
    name: str, load: Callable[[TextFile], Any], parse: Callable[[Any], Iterable[Block]], file: TextFile
) -> Iterator[Document]:
    notices: list[Block] = []
    try:
        text, blocks = written_out(_checked(parse(load(file)), file, notices))
    except InputError as error:
        file.reject(str(error).removeprefix(file.place).lstrip(":, "))
    except MemoryError:
        raise
    except Exception as error:  # damage surfaces as errors of many types, with no common base
        file.reject(f"this is not {name} that can be read ({error}); get a sound copy")
    else:
        if text:
            yield _Structured(file.name.stem, text, blocks=tuple(blocks), notices=tuple(notices))
        elif notices:
            file.reject(notices[0].text)
        elif file.opening:
            file.reject("this holds no text; if it is pictures of text, run it through OCR first")


def _block_format(
    name: str,
    suffixes: str,
    load: Callable[[TextFile], Any],
    parse: Callable[[Any], Iterable[Block]],
    start: bytes = b"",
) -> Format[Document]:
    def recognises(file: TextFile) -> bool:
        if parse is html.html_blocks and any(map(_HTML_START.match, file.opening[:1])):
            return True
        return file.suffix in suffixes.split() or (bool(start) and file.head.startswith(start))

    return Format(recognises, partial(_read_blocks, name, load, parse), binary=load is not _text)


def _as_text(format: Format[Document]) -> Format[Document]:
    def read(file: TextFile) -> Iterator[Document]:
        for each in format.read(file):
            assert isinstance(each, StructuredDocument)
            if ends := [block.end for block in each.blocks if block.kind != "navigation"]:
                yield Document(each.id, each.text[: ends[-1]])

    return replace(format, read=read)


_BLOCK_FORMATS = {
    "pdf": _block_format("a PDF", ".pdf", _pdf, pdf.pdf_blocks, b"%PDF-"),
    "rtf": _block_format(
        "RTF", ".rtf", lambda file: file.content(limits.MOST_MARKUP_BYTES), office.rtf_blocks, b"{\\rtf"
    ),
    "html": _block_format("HTML", ".html .htm .xhtml", _page, html.html_blocks),
    "markdown": _block_format("Markdown", ".md .markdown", _text, markdown.markdown_blocks),
    "docx": _block_format("a Word file", ".docx .docm", _package, office.docx_blocks),
    "xlsx": _block_format("an Excel file", ".xlsx .xlsm", _package, spreadsheets.xlsx_blocks),
    "pptx": _block_format("a PowerPoint file", ".pptx .pptm", _package, office.pptx_blocks),
    "odt": _block_format("OpenDocument text", ".odt", _package, office.odt_blocks),
    "epub": _block_format("an EPUB", ".epub", _package, office.epub_blocks),
    "eml": _block_format("an e-mail", ".eml", _bytes, mail.eml_blocks),
    "msg": _block_format("an Outlook message", ".msg", _bytes, mail.msg_blocks),
}

DOCUMENT_FORMATS: dict[str, Format[Document]] = {
    **{name: _as_text(format) for name, format in _BLOCK_FORMATS.items()},
    "story": Format(story.recognises, story.read),
    "jsonl": Format(json_lines.recognises, articles.read_json_lines),
    "csv": Format(partial(table.recognises, fields=articles.FIELDS), articles.read_csv),
    "text": Format(_is_text, _read_text),
}

# A question can be about any field of a record, whatever its name.
SEARCHED_FORMATS: dict[str, Format[Document]] = (
    DOCUMENT_FORMATS
    | _BLOCK_FORMATS
    | {
        "jsonl": Format(json_lines.recognises, rows.read_json_lines),
        "csv": Format(rows.is_csv, rows.read_csv),
        "text": Format(_is_text, partial(_read_text, as_saved=True)),
    }
)
