"""The blocks that a reader of a web page sees. Formats that convert to HTML come through here too."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from entityrank.documents.blocks import LEAST_HEADING, NOTICE, Block
from entityrank.documents.charsets import declared_charset, decoded
from entityrank.documents.css import Style, element_styles
from entityrank.documents.forms import BOXES, box, chosen, split_options
from entityrank.documents.grid import Cell, Grid, Row
from entityrank.documents.numerals import numeral
from entityrank.documents.plain import plain_blocks
from entityrank.documents.raised import LOWERED, RAISED, joined
from entityrank.documents.tables import table_blocks
from entityrank.errors import InputError

_UNSEEN = (
    "script, style, template, noscript, svg, iframe, datalist, button, input[role=button], annotation, annotation-xml, rt, rp,"
    "[role=doc-noteref], [role=doc-backlink], a[epub\\:type=noteref], a[href^='#footnote-ref'],"
    "a[href^='#_ftn'], a[href^='#_edn'], a.footnote-ref, a.footnote-reference,"
    ".entityrank"  # an answer saved beside the documents
)
_HEADINGS = {"title": 0} | {f"h{level}": level for level in range(1, 7)}
_BLOCKS = {
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "div", "dl"),
    *("dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "legend", "li", "main"),
    *("nav", "ol", "p", "pre", "section", "summary", "table", "tr", "ul", *_HEADINGS),
}
_RISES = {"sup": RAISED, "sub": LOWERED}
_MATH_SIGNS = {"mfrac": "/", "msup": "^", "msub": "_", "msubsup": "_^"}  # between their children
_LIST_STYLES = {
    **{"none": "", "disc": "", "circle": "", "square": "", "decimal-leading-zero": "01", "decimal": "1"},
    **{"lower-alpha": "a", "lower-latin": "a", "upper-alpha": "A", "upper-latin": "A"},
    **{"lower-roman": "i", "upper-roman": "I"},
}
_SILENT_INPUTS = ("hidden", "password", "submit", "reset", "button", "image", "file", "color", "range")
_SPACES = re.compile(r"\s+")
_UNSTYLED, _GAP = Style(), object()
_NAVIGATION = re.compile(
    r"\b(nav(bar|box|igation)?|(sub)?menu|sidebar|footer|contentinfo|complementary|breadcrumbs?|cookies?|toc"
    r"|related|share|pagination|ref(list|erences)|catlinks)\b"
)
_LINKED_MARK = re.compile(r"\W*\w{1,3}\W*")
_EDIT_LINK = re.compile(r"\s*(\[\s*edit\s*\]|¶)$")
_INVISIBLE = re.compile("[\xad\u200b\u200e\u200f\u2060\ufeff]")
_LONGEST_HEADING, _LONGEST_CELL = 100, 3000
_TAG = re.compile(r"<(/?)([A-Za-z]\w*+)[^<>]*+(?<!/)>")
_NEED_NO_END = {
    *(
        "a",
        "p",
        "li",
        "dd",
        "dt",
        "td",
        "th",
        "tr",
        "br",
        "wbr",
        "hr",
        "img",
        "input",
        "option",
        "col",
        "area",
    )
}
MOST_DEPTH = 20_000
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
    from selectolax.lexbor import LexborHTMLParser

    if isinstance(html, bytes):
        html = decoded(html, declared_charset(html))
    _check_depth(html)
    page = LexborHTMLParser(html)
    walk = _Walk(page, embedded)
    walk.find_navigation(page)
    return chosen(walk.blocks(page.root, _Context()))


def _check_depth(html: str) -> None:
    """The standard's algorithm takes time in proportion to the depth, for every tag."""
    steps = (-1 if closes else 1 for closes, name in _TAG.findall(html) if name.lower() not in _NEED_NO_END)
    if max(accumulate(steps, lambda depth, step: max(depth + step, 0)), default=0) > MOST_DEPTH:
        raise InputError(
            f"its tags nest over the limit of {MOST_DEPTH:,} deep; close those that are left open"
        )


class _Walk:
    def __init__(self, page: Any, embedded: Sequence[Iterable[Block]]) -> None:
        self._styles, self._embedded, self._navigation = element_styles(page), embedded, set[int]()
        for root in page.css("html, body"):  # a script shows the page that its style hides
            self._styles.pop(root.mem_id, None)
        self._unseen = {node.mem_id for node in page.css(_UNSEEN)}
        self._unseen.update(element for element, style in self._styles.items() if style.display == "none")
        hidden = page.css("body [hidden]:not([hidden=until-found]), dialog:not([open])")
        self._unseen.update(node.mem_id for node in hidden if not self._style(node).display)
        links = page.css("sup a[href*='#'], a[href*='#'] sup")
        self._unseen.update(node.mem_id for node in links if _LINKED_MARK.fullmatch(node.text()))
        self._labels = dict(pair for each in page.css("ol") for pair in self._item_numbers(each))
        for formula in page.css(", ".join(_MATH_SIGNS)):
            _write_on_one_line(formula)

    def _style(self, node: Any) -> Style:
        return self._styles.get(node.mem_id, _UNSTYLED)

    def _item_numbers(self, ordered: Any) -> Iterator[tuple[int, str]]:
        items = [each for each in ordered.iter() if each.tag == "li" and each.mem_id not in self._unseen]
        stated = ordered.attributes
        step = -1 if "reversed" in stated else 1
        number = _number(stated, "start", 1 if step == 1 else len(items))
        for item in items:
            number = _number(item.attributes, "value", number)
            names = (self._style(item).list_style or self._style(ordered).list_style or "").split()
            usual = item.attrs.get("type") or stated.get("type") or "1"
            like = next((_LIST_STYLES[name] for name in names if name in _LIST_STYLES), usual)
            if like and self._style(item).display in (None, "list-item"):
                yield item.mem_id, f"{numeral(number, like)}. "
            number += step

    def find_navigation(self, page: Any) -> None:
        """An element that holds the title or most of the text is the page itself, whatever its name."""
        half = len(page.body.text()) / 2 if page.body else 0
        for node in page.css(
            "nav, footer, :is(div, ul, ol, table, aside, section, header):is([class], [id], [role])"
        ):
            is_anchor = "section" in (node.tag, node.attrs.get("class"))  # its id is made from its heading
            names = [
                node.tag,
                *(node.attrs.get(name) or "" for name in ("class", "role", "id")[: 3 - is_anchor]),
            ]
            if _NAVIGATION.search(" ".join(names).lower().replace("_", " ")) and (
                node.tag == "nav" or not (node.css_first("main, h1") or len(node.text()) > half)
            ):
                self._navigation.add(node.mem_id)
        node = page.css_first("main, [role=main]")
        while node and node.parent and node.tag != "body":
            beside = (each for each in node.parent.iter() if each.mem_id != node.mem_id)
            self._navigation.update(each.mem_id for each in beside if not each.css_first("h1, article"))
            node = node.parent

    def blocks(self, root: Any, context: _Context) -> Iterator[Block]:
        # Not recursion, since tags that are never closed nest without end. A tag ends its block.
        waiting: list[tuple[Any, _Context]] = [(root, context)]
        pieces, number = list[Piece](), ""  # an item's number waits for its first text
        while waiting:
            node, context = waiting.pop()
            if node is _GAP:
                pieces.append((" ", context))
            elif isinstance(node, str):
                yield from _paragraphs(pieces)
                pieces, number = [], "" if node == "li" else number
            elif (tag := node.tag) == "-text":
                if context.is_shown and (text := node.text_content):
                    text = text if context.keeps_lines else _SPACES.sub(" ", text)
                    if number and text.strip():
                        pieces.append((number, context._replace(rise=0)))
                        number = ""
                    pieces.append((text, context))
            elif node.is_element_node and node.mem_id not in self._unseen:
                display = self._style(node).display or ""
                is_block = self._is_block(tag, display)
                if is_block:
                    if tag in ("ul", "ol") and context.block.kind == "item":
                        context = _headed(context, pieces)
                    yield from _paragraphs(pieces)
                    pieces = []
                context = self._entered(node, context, is_block)
                if (whole := self._whole(node, context)) is not None:
                    yield from _paragraphs(pieces)
                    pieces = []
                    yield from whole
                elif tag in ("input", "select", "textarea"):
                    pieces += [(_entry(node, pieces), context)] * context.is_shown
                elif tag == "br":
                    pieces.append(("\n", context))
                else:
                    is_apart = tag in ("td", "th") or display == "table-cell"
                    waiting += [(tag, context)] if is_block else [(_GAP, context)] * is_apart
                    if tag == "li":
                        number = self._labels.get(node.mem_id, "")
                    elif (ticked := node.attrs.get("aria-checked")) and context.is_shown:
                        pieces.append((box(ticked == "true"), context))
                    are_apart = display.endswith(("flex", "grid"))
                    for child in reversed(list(node.iter(include_text=True))):
                        waiting += [(_GAP, context), (child, context)] if are_apart else [(child, context)]
        yield from _paragraphs(pieces)

    @staticmethod
    def _is_block(tag: str, display: str) -> bool:
        if tag in _BLOCKS:
            return not (tag == "div" and display in ("inline", "table-cell"))
        return display in ("block", "table-row") and tag not in (
            "td",
            "th",
            "label",
            "input",
            "select",
            "img",
        )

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
        tag, block, style = node.tag, context.block, self._style(node)
        if line := _number(node.attrs, "data-line", 0):
            block = block._replace(line=line)
        if block.kind == "navigation" or node.mem_id in self._navigation:
            block = block._replace(kind="navigation")
        elif tag in _HEADINGS:
            block = block._replace(kind="heading", level=_HEADINGS[tag])
        elif tag in ("li", "pre"):
            block = block._replace(kind="item" if tag == "li" else "code")
        is_inline = (
            not is_block and tag not in ("td", "th") and style.display in (None, "inline", "inline-block")
        )
        return _Context(
            block,
            _either(style.is_bold, context.is_bold or tag in ("b", "strong", "dt")),
            (style.rise or _RISES.get(tag) or context.rise) if is_inline else 0,
            context.is_struck or _either(style.is_struck, tag in ("del", "s", "strike")) or tag == "del",
            _either(style.is_invisible, context.is_invisible),
            _either(style.has_no_size, context.has_no_size and tag not in ("table", "font")),
            _either(style.keeps_lines, context.keeps_lines or tag == "pre"),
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
            nodes = [
                each for each in line.iter() if each.tag in ("td", "th") and each.mem_id not in self._unseen
            ]
            contents = [list(chosen(self.blocks(each, inside))) if each.child else [] for each in nodes]
            texts = ["\n".join(each.text for each in blocks if _is_cell_text(each)) for blocks in contents]
            texts, unticked = split_options(texts)
            apart += [each for blocks in contents for each in blocks if not _is_cell_text(each)]
            apart += [at._replace(text=text, kind="navigation") for text in unticked]
            column = 0
            for node, blocks, text in zip(nodes, contents, texts, strict=True):
                is_bold = all(block.kind == "heading" for block in blocks)
                cell = Cell(text, node.tag == "th" or line.parent.tag == "thead", is_bold, at)
                while column in grid.rows[number]:
                    column += 1
                height, width = (_number(node.attrs, name, 1) for name in ("rowspan", "colspan"))
                height, width = min(height or len(lines), len(lines) - number), min(width or 1, _WIDEST_SPAN)
                grid.put(cell, number, column, height, width)
        yield from table_blocks(grid)
        yield from apart


def _is_cell_text(block: Block) -> bool:
    return block.kind != NOTICE and not (block.kind == "navigation" and block.text[0] in BOXES)


def _either(stated: bool | None, usual: bool) -> bool:
    return usual if stated is None else stated


def _headed(context: _Context, pieces: list[Piece]) -> _Context:
    """An item heads the list within it."""
    parent = " ".join("".join(text for text, _ in pieces).split())[:_LONGEST_HEADING]
    headings = (*context.block.headings[-2:], *filter(None, [parent]))
    return context._replace(block=context.block._replace(headings=headings))


def _entry(control: Any, before: list[Piece]) -> str:
    """What a form's control shows."""
    stated = control.attributes
    kind = (stated.get("type") or "").lower()
    if kind in ("checkbox", "radio"):
        return box("checked" in stated)
    if control.tag == "select":
        options = control.css("option[selected]")
        if "multiple" not in stated:
            options = options[-1:] or control.css("option:not([disabled])")[:1]
        real = [each for each in options if each.attributes.get("value", "own text")]  # unlike "Choose one"
        value = ", ".join(each.attrs.get("label") or " ".join(each.text().split()) for each in real)
    else:
        value = control.text() if control.tag == "textarea" else stated.get("value") or ""
    if kind in _SILENT_INPUTS or not value.strip():
        return "\n" * (kind not in _SILENT_INPUTS and any(context.is_label for _, context in before[-2:]))
    while before and not before[-1][0].strip():
        before.pop()
    is_labelled = bool(before) and before[-1][1].is_label
    if is_labelled:
        before[-1] = (before[-1][0].rstrip(" *"), before[-1][1])
    return (
        ":" * (is_labelled and before[-1][0][-1:].isalnum())
        + f" {value.strip()}"
        + ("\n" if is_labelled else " ")
    )


def _write_on_one_line(formula: Any) -> None:
    parts = [each for each in formula.iter() if each.is_element_node]
    for sign, part in zip(_MATH_SIGNS[formula.tag], parts[1:], strict=False):
        part.insert_before(sign)
    for part in parts:
        if part.tag == "mrow" and part.child != part.last_child:
            part.insert_before("(")
            part.insert_after(")")
    if formula.tag == "mfrac":
        formula.insert_before(" ")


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
    block, text = contexts[0].block, _INVISIBLE.sub("", joined((text, each.rise) for text, each in pieces))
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


def _number(attributes: Any, name: str, default: int) -> int:
    digits = (value := attributes.get(name)) and re.match(r"\s*([0-9]{1,9})", value)
    return int(digits[1]) if digits else default
