"""The formats of unlabelled text, by name. A file has the first format in its table that recognises it."""

import re
from collections.abc import Iterator
from functools import partial

from entityrank._runtime import limits
from entityrank._runtime.text_file import TextFile, composed
from entityrank.data.example import Document
from entityrank.data.formats import Format, articles, json_lines, rows, story, table
from entityrank.data.formats.structured import BlockFormat, DocumentReader
from entityrank.documents import charsets, mail, pdf, spreadsheets
from entityrank.documents.office import odt, rtf, slides, word
from entityrank.documents.web import epub, html, markdown

_TYPE_SUFFIX = re.compile(r"\.[a-z]\w*")  # unlike the end of Apache-2.0
_TEXT_SUFFIXES = (".txt", ".text", ".rst", ".adoc", ".org", ".log")
_HTML_START = rb"(?i)(?:\xef\xbb\xbf)?\s*(?:<!doctype html|<html)"


def _is_text(file: TextFile) -> bool:
    return (
        file.named
        or file.suffix in _TEXT_SUFFIXES
        or (file.is_text and not _TYPE_SUFFIX.fullmatch(file.suffix))
    )


def _read_text(file: TextFile, as_saved: bool = False) -> Iterator[Document]:
    if (text := file.long_text()) and not text.isspace():
        yield Document(file.name.stem, text if as_saved else composed(text).strip())


def _bytes(file: TextFile) -> bytes:
    return file.content(limits.MOST_DOCUMENT_BYTES)


def _text(file: TextFile) -> str:
    return composed(file.text())


def _markup(file: TextFile) -> bytes:
    return file.content(limits.MOST_MARKUP_BYTES)


def _page(file: TextFile) -> str | bytes:
    return file.content(file.limit) if charsets.declared_charset(file.head) else _text(file)


_BLOCK_FORMATS = {
    "pdf": BlockFormat("a PDF", ".pdf", _bytes, pdf.pdf_blocks, rb"%PDF-"),
    "rtf": BlockFormat("RTF", ".rtf", _markup, rtf.rtf_blocks, rb"\{\\rtf"),
    "html": BlockFormat("HTML", ".html .htm .xhtml", _page, html.html_blocks, _HTML_START),
    "markdown": BlockFormat("Markdown", ".md .markdown", _text, markdown.markdown_blocks, binary=False),
    "docx": BlockFormat("a Word file", ".docx .docm", _bytes, word.docx_blocks),
    "xlsx": BlockFormat(
        "a workbook", ".xlsx .xlsm .xltx .xltm .xls .ods", _bytes, spreadsheets.workbook_blocks
    ),
    "pptx": BlockFormat("a PowerPoint file", ".pptx .pptm", _bytes, slides.pptx_blocks),
    "odt": BlockFormat("OpenDocument text", ".odt", _bytes, odt.odt_blocks),
    "epub": BlockFormat("an EPUB", ".epub", _bytes, epub.epub_blocks),
    "eml": BlockFormat("an e-mail", ".eml .mht .mhtml", _bytes, mail.eml_blocks),
    "msg": BlockFormat("an Outlook message", ".msg", _bytes, mail.msg_blocks),
}
_TEXT_FORMATS: dict[str, Format[Document]] = {
    "story": Format(story.recognises, story.read),
    "jsonl": Format(json_lines.recognises, articles.read_json_lines),
    "csv": Format(partial(table.recognises, fields=articles.FIELDS), articles.read_csv),
    "text": Format(_is_text, _read_text),
}
# A question can be about any field of a record, whatever its name.
_SEARCHED_TEXT_FORMATS = _TEXT_FORMATS | {
    "jsonl": Format(json_lines.recognises, rows.read_json_lines),
    "csv": Format(rows.is_csv, rows.read_csv),
    "text": Format(_is_text, partial(_read_text, as_saved=True)),
}
_READER = DocumentReader(_BLOCK_FORMATS.values(), _SEARCHED_TEXT_FORMATS)

DOCUMENT_FORMATS = {
    name: Format(each.recognises, partial(_READER.plain, each), each.binary)
    for name, each in _BLOCK_FORMATS.items()
} | _TEXT_FORMATS
SEARCHED_FORMATS = {
    name: Format(each.recognises, partial(_READER.structured, each), each.binary)
    for name, each in _BLOCK_FORMATS.items()
} | _SEARCHED_TEXT_FORMATS
