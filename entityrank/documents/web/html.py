"""The blocks that a reader of a web page sees. Formats that convert to HTML come through here too."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from entityrank.documents.blocks import LEAST_HEADING, NOTICE, Block
from entityrank.documents.charsets import declared_charset, decoded
from entityrank.documents.forms import BOXES, chosen, row_chosen
from entityrank.documents.grid import Cell, Grid, Row
from entityrank.documents.plain import plain_blocks
from entityrank.documents.raised import LOWERED, RAISED, joined
from entityrank.documents.tables import table_blocks
from entityrank.documents.web.css import Style
from entityrank.documents.web.page import WebPage, entry, stated_number

_HEADINGS = {"title": 0} | {f"h{level}": level for level in range(1, 7)}
_BLOCKS = {
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "div", "dl"),
    *("dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "legend", "li", "main"),
    *("nav", "ol", "p", "pre", "section", "summary", "table", "tr", "ul", *_HEADINGS),
}
_RISES = {"sup": RAISED, "sub": LOWERED}
_CELLS, _CONTROLS = ("td", "th"), ("input", "select", "textarea")
_NEVER_BLOCKS = {*_CELLS, *_CONTROLS, "label", "img"}
_LABEL_ENDS = ":：?=#($€£¥"
_SPACES = re.compile(r"\s+")
_EDIT_LINK = re.compile(r"\s*(\[\s*edit\s*\]|¶)$")
_INVISIBLE = re.compile("[\xad\u200b\u200e\u200f\u2060\ufeff]")
_LONGEST_HEADING, _LONGEST_CELL = 100, 3000
_WIDEST_SPAN = 1000  # as the standard has it


class _Context(NamedTuple):
    """What the elements around some text make of it."""

    block: Block = Block("")
    is_bold: bool = False
    rise: int = 0
    is_struck: bool = False
    is_invisible: bool = False
    has_no_size: bool = False
    keeps_lines: bool = False
    is_label: bool = False

    @property
    def is_shown(self) -> bool:
        return not (self.is_struck or self.is_invisible or self.has_no_size)


Piece = tuple[str, _Context]


def html_blocks(html: str | bytes, embedded: Sequence[Iterable[Block]] = ()) -> Iterator[Block]:
    """Bytes are decoded as the page declares. A `data-line` attribute gives the line of the source.

    `<object data-embedded=N>` stands for the blocks `embedded[N]`, which another reader gave.

    >>> [block.text for block in html_blocks("<h1>Rent</h1><p>It is <del>$9</del> $12.")]
    ['Rent', 'It is $12.']
    """
    page = WebPage(decoded(html, declared_charset(html)) if isinstance(html, bytes) else html)
    return chosen(_Walk(page, embedded).blocks(page.root, _Context()))


class _Walk:
    def __init__(self, page: WebPage, embedded: Sequence[Iterable[Block]]) -> None:
        self._page, self._unseen, self._embedded = page, page.unseen, embedded

    def blocks(self, root: Any, context: _Context) -> Iterator[Block]:
        # Not recursion, since tags that are never closed nest without end. A tag ends its block, and None is a gap.
        waiting: list[tuple[Any, _Context]] = [(root, context)]
        pieces, lead = list[Piece](), ""  # such as an item's number, which waits for its first text
        while waiting:
            node, context = waiting.pop()
            if node is None:
                pieces.append((" ", context))
            elif isinstance(node, str):
                yield from _paragraphs(pieces)
                pieces, lead = [], "" if node == "li" else lead
            elif (tag := node.tag) == "-text":
                if not context.is_shown or not (text := node.text_content):
                    continue
                if lead and text.strip():
                    pieces.append((lead, context._replace(rise=0)))
                    lead = ""
                pieces.append((text if context.keeps_lines else _SPACES.sub(" ", text), context))
            elif node.is_element_node and node.mem_id not in self._unseen:
                style = self._page.style(node)
                if is_block := _is_block(tag, style):
                    if tag in ("ul", "ol") and context.block.kind == "item":
                        context = _headed(context, pieces)
                    yield from _paragraphs(pieces)
                    pieces = []
                context = self._entered(node, context, is_block)
                if tag in ("table", "dt", "object") and (whole := self._whole(node, context)) is not None:
                    yield from whole
                elif tag in _CONTROLS:
                    _add_entry(entry(node) if context.is_shown else None, pieces, context)
                elif tag == "br":
                    pieces.append(("\n", context))
                else:
                    lead = self._page.leads.get(node.mem_id, lead)
                    if is_block or tag in _CELLS or style.display == "table-cell":
                        waiting.append((tag if is_block else None, context))
                    inside = list(node.iter(include_text=True))
                    if style.display and style.display.endswith(("flex", "grid")):
                        inside = [each for child in inside for each in (child, None)]
                    waiting += [(each, context) for each in reversed(inside)]
        yield from _paragraphs(pieces)

    def _whole(self, node: Any, context: _Context) -> Iterable[Block] | None:
        """The blocks of an element that is read as a whole."""
        tag, kind = node.tag, context.block.kind
        if tag == "table" and kind != "navigation" and _holds_data(node):
            return self._table(node, context)
        if tag == "dt" and kind == "paragraph" and (cells := self._term_and_definition(node, context)):
            return table_blocks([cells])
        if tag == "object" and self._embedded:
            return self._embedded[int(node.attrs["data-embedded"])]
        return None

    def _entered(self, node: Any, context: _Context, is_block: bool = True) -> _Context:
        tag, block, style = node.tag, context.block, self._page.style(node)
        if line := self._page.lines.get(node.mem_id):
            block = block._replace(line=line)
        if block.kind == "navigation" or node.mem_id in self._page.navigation:
            block = block._replace(kind="navigation")
        elif tag in _HEADINGS:
            block = block._replace(kind="heading", level=_HEADINGS[tag])
        elif tag in ("li", "pre"):
            block = block._replace(kind="item" if tag == "li" else "code")
        is_inline = not is_block and tag not in _CELLS and style.display in (None, "inline", "inline-block")
        is_struck = tag in ("s", "strike") if style.is_struck is None else style.is_struck
        has_no_size = context.has_no_size and tag not in ("table", "font")  # which may set their own
        return _Context(
            block,
            context.is_bold or tag in ("b", "strong", "dt") if style.is_bold is None else style.is_bold,
            (style.rise or _RISES.get(tag) or context.rise) if is_inline else 0,
            context.is_struck or is_struck or tag == "del",
            context.is_invisible if style.is_invisible is None else style.is_invisible,
            has_no_size if style.has_no_size is None else style.has_no_size,
            context.keeps_lines or tag == "pre" if style.keeps_lines is None else style.keeps_lines,
            context.is_label or tag == "label",
        )

    def _term_and_definition(self, term: Any, context: _Context) -> Row:
        """Short ones are a row of a table. A long definition has its term as a heading."""
        definition = term.next
        while definition and not definition.is_element_node:
            definition = definition.next
        if (
            not definition
            or definition.tag != "dd"
            or term.css_first("dl")
            or definition.css_first("dl, table, ul, ol")
        ):
            return {}
        if len(term.text()) > _LONGEST_HEADING or len(definition.text()) > 3 * _LONGEST_HEADING:
            return {}
        inside = context._replace(block=Block("", "item"))
        cells = [
            Cell("\n".join(block.text for block in self.blocks(each, inside))) for each in (term, definition)
        ]
        self._unseen.add(definition.mem_id)
        return dict(enumerate(cells))

    def _table(self, table: Any, context: _Context) -> Iterator[Block]:
        for caption in table.css("caption"):
            yield from self.blocks(caption, context)
        lines = [
            line for line in table.css("tr") if self._unseen.isdisjoint((line.mem_id, line.parent.mem_id))
        ]
        grid, apart = Grid(), list[Block]()
        for number, line in enumerate(lines):
            around = self._entered(line, self._entered(line.parent, context))
            at, inside = around.block._replace(kind="paragraph"), around._replace(block=Block(""))
            nodes = [each for each in line.iter() if each.tag in _CELLS and each.mem_id not in self._unseen]
            contents = [list(chosen(self.blocks(each, inside))) if each.child else [] for each in nodes]
            texts = ["\n".join(each.text for each in blocks if _is_cell_text(each)) for blocks in contents]
            texts, unticked = row_chosen(texts)
            apart += [each for blocks in contents for each in blocks if not _is_cell_text(each)]
            apart += [at._replace(text=text, kind="navigation") for text in unticked]
            column = 0
            for node, blocks, text in zip(nodes, contents, texts, strict=True):
                is_bold = all(block.kind == "heading" for block in blocks)
                cell = Cell(text, node.tag == "th" or line.parent.tag == "thead", is_bold, at)
                while column in grid.rows[number]:
                    column += 1
                height, width = (stated_number(node, name, 1) for name in ("rowspan", "colspan"))
                height, width = min(height or len(lines), len(lines) - number), min(width or 1, _WIDEST_SPAN)
                grid.put(cell, number, column, height, width)
        yield from table_blocks(grid)
        yield from apart


def _is_block(tag: str, style: Style) -> bool:
    if tag in _BLOCKS:
        return not (tag == "div" and style.display in ("inline", "table-cell"))
    return style.display in ("block", "table-row") and tag not in _NEVER_BLOCKS


def _is_cell_text(block: Block) -> bool:
    return block.kind != NOTICE and not (block.kind == "navigation" and block.text[0] in BOXES)


def _headed(context: _Context, pieces: list[Piece]) -> _Context:
    """An item heads the list within it."""
    parent = " ".join("".join(text for text, _ in pieces).split())[:_LONGEST_HEADING]
    headings = (*context.block.headings[-2:], *filter(None, [parent]))
    return context._replace(block=context.block._replace(headings=headings))


def _add_entry(value: str | None, pieces: list[Piece], context: _Context) -> None:
    """A value that follows its label makes a line with it, so that the next label is not taken for more of it."""
    if value is None:
        return
    while pieces and not pieces[-1][0].strip(" *"):
        pieces.pop()
    if pieces and pieces[-1][1].is_label and value.strip() not in tuple(BOXES):
        label = pieces.pop()[0].rstrip(" *")
        pieces += [(label + ":" * (label[-1:] not in _LABEL_ENDS), context), (f" {value}\n", context)]
    else:
        pieces.append((f" {value} ", context))


def _holds_data(table: Any) -> bool:
    """Whether it is more than a way to lay out a page."""
    if table.attrs.get("role") == "presentation" or table.css_first(
        "td table, th table, td h1, td h2, td pre"
    ):
        return False
    return bool(table.css_first("th")) or all(len(cell.text()) < _LONGEST_CELL for cell in table.css("td"))


def _paragraphs(pieces: list[Piece]) -> Iterator[Block]:
    contexts = [context for text, context in pieces if text.strip()]
    if not contexts:
        return
    block, text = contexts[0].block, _INVISIBLE.sub("", joined([(text, each.rise) for text, each in pieces]))
    if block.kind != "code":
        text = "\n".join(" ".join(line.split()) for line in text.split("\n"))
    is_short = len(text) <= _LONGEST_HEADING and not re.search(r": \S", text)
    if block.kind == "paragraph" and is_short and all(context.is_bold for context in contexts):
        block = block._replace(kind="heading", level=LEAST_HEADING - text.isupper())
    if "\n" in text and not 0 < block.level < LEAST_HEADING - 1:
        for part in plain_blocks(text):
            yield block._replace(text=part.text, line=block.line and block.line + part.line - 1)
    elif text := _EDIT_LINK.sub("", text).strip():
        yield block._replace(text=text)
