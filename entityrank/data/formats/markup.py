"""HTML and Markdown, as the text that a reader of the page would see."""

import re
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from entityrank.data.example import Document
from entityrank.data.formats.rows import labelled
from entityrank.data.text_file import TextFile, composed

_HTML_START = re.compile(r"<!doctype html|<html", re.IGNORECASE)
_UNSEEN = {"script", "style", "template", "noscript", "nav", "svg", "iframe", "select", "button"}
_BLOCKS = {
    *("address", "article", "aside", "blockquote", "body", "br", "caption", "dd", "details", "div", "dl"),
    *("dt", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr"),
    *("li", "main", "ol", "p", "pre", "section", "summary", "table", "title", "tr", "ul"),
}
_FOOTNOTE_MARK = re.compile(r"\[\w{1,3}\]")
_BREAK = "\n\n"


def is_html(file: TextFile) -> bool:
    return file.suffix in (".html", ".htm", ".xhtml") or any(map(_HTML_START.match, file.opening[:1]))


def is_markdown(file: TextFile) -> bool:
    return file.suffix in (".md", ".markdown")


def read_html(file: TextFile) -> Iterator[Document]:
    return _read(file, visible_text)


def read_markdown(file: TextFile) -> Iterator[Document]:
    from markdown_it import MarkdownIt

    render = MarkdownIt().enable(["table", "strikethrough"]).render
    # Notes put one fact on a line with no blank between, so the lines are kept as in plain text.
    return _read(file, lambda source: visible_text(render(source), keep_lines=True))


def _read(file: TextFile, to_text: Callable[[str], str]) -> Iterator[Document]:
    for text in file.parse([(1, file.text())], lambda source: composed(to_text(composed(source)))):
        if text:
            yield Document(file.name.stem, text)


@dataclass
class _Table:
    """Where the walk is in a table. A cell is written with its column's name, to stand in a sentence."""

    names: list[str] = field(default_factory=list)
    column: int = 0

    def enter_row(self, row: Any) -> bool:
        """Whether the row is the header."""
        cells, self.column = row.find_all(("th", "td"), recursive=False), 0
        is_header = len(cells) > 1 and all(cell.name == "th" for cell in cells) and not row.find("tr")
        if is_header:
            self.names = [" ".join(cell.get_text().split()) for cell in cells]
        return is_header

    def enter_cell(self) -> str:
        name = self.names[self.column] if self.column < len(self.names) else ""
        self.column += 1
        return (("; " if self.names else ": " if self.column == 2 else "; ") * (self.column > 1)) + labelled(
            name, ""
        )


def visible_text(html: str, keep_lines: bool = False) -> str:
    """Blocks and table rows become paragraphs.

    >>> visible_text("<h1>Staff</h1><table><tr><th>Name</th><th>Age</th></tr><tr><td>Ada</td><td>36</td></tr>")
    'Staff\\n\\nName: Ada; Age: 36'
    """
    from bs4 import BeautifulSoup, NavigableString, Tag

    with warnings.catch_warnings(action="ignore"):  # of markup that looks like XML or a file name
        waiting: list[tuple[Any, _Table, bool]] = [(BeautifulSoup(html, "html.parser"), _Table(), keep_lines)]
    pieces = []
    while waiting:  # not recursion, since tags that are never closed nest without end
        node, table, verbatim = waiting.pop()
        if type(node) is str:
            pieces.append(node)
        elif type(node) is NavigableString and not _is_table_indent(node):
            pieces.append(str(node) if verbatim else re.sub(r"\s+", " ", node))
        elif isinstance(node, Tag) and _is_seen(node) and not (node.name == "tr" and table.enter_row(node)):
            if node.name in _BLOCKS:
                pieces.append(_BREAK)
                waiting.append((_BREAK, table, verbatim))
            elif node.name in ("td", "th"):
                pieces.append(table.enter_cell())
            inner = _Table() if node.name == "table" else table
            waiting += [(child, inner, verbatim or node.name == "pre") for child in reversed(node.contents)]
    paragraphs = (re.sub(" +", " ", each).strip() for each in re.split(r"\n\s*\n", "".join(pieces)))
    return _BREAK.join(filter(None, paragraphs))


def _is_table_indent(text: Any) -> bool:
    return text.parent.name in ("tr", "td") and text.isspace() and "\n" in text


def _is_seen(tag: Any) -> bool:
    is_own_report = "entityrank" in tag.get_attribute_list("class")  # an answer saved beside the documents
    is_footnote_mark = tag.name == "sup" and _FOOTNOTE_MARK.fullmatch(tag.get_text().strip())
    return not (tag.name in _UNSEEN or tag.has_attr("hidden") or is_own_report or is_footnote_mark)
