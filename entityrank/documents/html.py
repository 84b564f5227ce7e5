"""The blocks that a reader of a web page sees. Formats that convert to HTML come through here too."""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import Any, NamedTuple

from entityrank.documents.blocks import LEAST_HEADING, Block
from entityrank.documents.grid import Cell, Grid, Row
from entityrank.documents.plain import plain_blocks
from entityrank.documents.tables import table_blocks
from entityrank.documents.wrapping import raised
from entityrank.errors import InputError

_UNSEEN = (
    "script, style, template, noscript, svg, iframe, select, button, annotation, rt, del, s, strike, [hidden],"
    "[role=doc-noteref], [role=doc-backlink], a[href^='#footnote-ref'],"
    ".entityrank"  # an answer saved beside the documents
)
_UNSEEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|line-through", re.IGNORECASE)
_STYLE_RULE = re.compile(r"@media[^{}]*+\{?(?:[^{}]*+\{[^{}]*+\})*|(?<![^}])([.#\w\s,-]++)\{([^{}]*)")
_BOLD_STYLE = re.compile(r"font(-weight)?\s*:\s*(bold|[6-9]00)", re.IGNORECASE)
_BLOCKS = {
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "div", "dl"),
    *(
        "dt",
        "fieldset",
        "figcaption",
        "figure",
        "footer",
        "form",
        "h1",
        "h2",
        "h3",
        "h4",
        "h5",
        "h6",
        "header",
    ),
    *("hr", "li", "main", "nav", "ol", "p", "pre", "section", "summary", "table", "title", "tr", "ul"),
}
_NAVIGATION = re.compile(
    r"\b(nav(bar|box|igation)?|(sub)?menu|sidebar|footer|contentinfo|complementary|breadcrumbs?|cookies?|toc"
    r"|related|share|pagination|ref(list|erences)|catlinks)\b"
)
_FOOTNOTE_MARK = re.compile(r"\[[\w ]{1,20}\]|\(\w\)")
_RAISED_NUMBER = re.compile(r"[-−]?\d{1,3}(?:, ?\d{1,3})*")
_EDIT_LINK = re.compile(r"\s*(\[\s*edit\s*\]|¶)$")
_INVISIBLE = re.compile("[\xad\u200b\u200e\u200f\u2060\ufeff]")
_LONGEST_HEADING, _LONGEST_CELL = 100, 3000
_TAG = re.compile(r"<(/?)([A-Za-z]\w*+)[^<>]*+(?<!/)>")
_NEED_NO_END = {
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
}
MOST_DEPTH = 20_000
_WIDEST_SPAN = 1000  # as the standard has it


class _Context(NamedTuple):
    """What the elements around some text make of it."""

    block: Block = Block("")
    is_bold: bool = False


def html_blocks(html: str | bytes) -> Iterator[Block]:
    """Bytes are decoded as the page declares. A `data-line` attribute gives the line of the source.

    >>> [block.text for block in html_blocks("<h1>Rent</h1><p>It is <del>$9</del> $12.")]
    ['Rent', 'It is $12.']
    """
    from selectolax.lexbor import LexborHTMLParser

    _check_depth(html if isinstance(html, str) else html.decode("latin-1"))
    page = LexborHTMLParser(html, encoding=True)
    unseen = [*page.css(", ".join([_UNSEEN, *_unseen_selectors(page)]))]
    unseen += [node for node in page.css("[style]") if _UNSEEN_STYLE.search(node.attrs["style"] or "")]
    unseen += [node for node in page.css("sup") if _FOOTNOTE_MARK.fullmatch(node.text().strip())]
    walk = _Walk({node.mem_id for node in unseen if node.tag not in ("html", "body")})
    walk.find_navigation(page)
    return walk.blocks(page.root, _Context())


def _check_depth(html: str) -> None:
    """The standard's algorithm takes time in proportion to the depth, for every tag."""
    steps = (-1 if closes else 1 for closes, name in _TAG.findall(html) if name.lower() not in _NEED_NO_END)
    if max(accumulate(steps, lambda depth, step: max(depth + step, 0)), default=0) > MOST_DEPTH:
        raise InputError(
            f"its tags nest over the limit of {MOST_DEPTH:,} deep; close those that are left open"
        )


def _unseen_selectors(page: Any) -> Iterator[str]:
    """Those of the page's own style sheets that are just a class or an id, and hold on every screen."""
    for sheet in page.css("style:not([media=print])"):
        for selectors, rules in _STYLE_RULE.findall(sheet.text()):
            if _UNSEEN_STYLE.search(rules):
                yield from re.findall(r"(?:^|,)\s*((?:[a-z]+)?[.#][A-Za-z][\w-]*)\s*(?=,|$)", selectors)


class _Walk:
    def __init__(self, unseen: set[int]) -> None:
        self._unseen, self._navigation = unseen, set[int]()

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
        waiting, pieces = [(root, context)], list[tuple[str, _Context]]()
        while waiting:  # not recursion, since tags that are never closed nest without end
            node, context = waiting.pop()
            tag = node.tag if node else "p"
            if tag == "-text":
                text = node.text_content
                pieces.append((text if context.block.kind == "code" else re.sub(r"\s+", " ", text), context))
                continue
            if node and node.mem_id in self._unseen:
                continue
            if tag == "sup" and pieces and _RAISED_NUMBER.fullmatch(digits := node.text().strip()):
                pieces.append((raised(pieces[-1][0], digits), context))
                continue
            if tag in ("br", "td", "th"):
                pieces.append(("\n" if tag == "br" else " ", context))
            elif tag in _BLOCKS:
                if tag in ("ul", "ol") and context.block.kind == "item":  # an item heads the list within it
                    parent = " ".join("".join(text for text, _ in pieces).split())[:_LONGEST_HEADING]
                    headings = (*context.block.headings[-2:], *filter(None, [parent]))
                    context = context._replace(block=context.block._replace(headings=headings))
                yield from _paragraphs(pieces)
                pieces = []
            if not node:
                continue
            context = self._entered(node, context)
            if tag == "table" and context.block.kind != "navigation" and _holds_data(node):
                yield from self._table(node, context)
                continue
            if (
                tag == "dt"
                and context.block.kind == "paragraph"
                and (cells := self._term_and_definition(node))
            ):
                yield from table_blocks([cells])
                continue
            waiting += [(None, context)] * (tag in _BLOCKS)
            waiting += [(child, context) for child in reversed(list(node.iter(include_text=True)))]
        yield from _paragraphs(pieces)

    def _entered(self, node: Any, context: _Context) -> _Context:
        tag, block, attributes = node.tag, context.block, node.attributes if node.is_element_node else {}
        if line := _number(attributes, "data-line", 0):
            block = block._replace(line=line)
        if block.kind == "navigation" or node.mem_id in self._navigation:
            block = block._replace(kind="navigation")
        elif tag == "title" or re.fullmatch("h[1-6]", tag or ""):
            block = block._replace(kind="heading", level=0 if tag == "title" else int(tag[1]))
        elif tag in ("li", "pre"):
            block = block._replace(kind="item" if tag == "li" else "code")
        is_bold = tag in ("b", "strong", "dt") or bool(_BOLD_STYLE.search(attributes.get("style") or ""))
        return _Context(block, context.is_bold or is_bold)

    def _term_and_definition(self, term: Any) -> Row:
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
        cells = [
            Cell(" ".join(block.text for block in self.blocks(each, _Context(Block("", "item")))))
            for each in (term, definition)
        ]
        self._unseen.add(definition.mem_id)
        return dict(enumerate(cells))

    def _table(self, table: Any, context: _Context) -> Iterator[Block]:
        for caption in table.css("caption"):
            yield from self.blocks(caption, context)
        lines = [
            line for line in table.css("tr") if self._unseen.isdisjoint((line.mem_id, line.parent.mem_id))
        ]
        grid = Grid()
        for number, line in enumerate(lines):
            column, at = 0, self._entered(line, context).block._replace(kind="paragraph")
            for node in line.iter():
                if node.tag not in ("td", "th") or node.mem_id in self._unseen:
                    continue
                blocks = list(self.blocks(node, _Context()))
                is_bold = all(block.kind == "heading" for block in blocks)
                is_header = node.tag == "th" or line.parent.tag == "thead"
                cell = Cell("\n".join(block.text for block in blocks), is_header, is_bold, at)
                while column in grid.rows[number]:
                    column += 1
                height, width = (_number(node.attributes, name, 1) for name in ("rowspan", "colspan"))
                height, width = min(height or len(lines), len(lines) - number), min(width or 1, _WIDEST_SPAN)
                grid.put(cell, number, column, height, width)
        yield from table_blocks(grid)


def _holds_data(table: Any) -> bool:
    """Whether it is more than a way to lay out a page."""
    if table.attrs.get("role") == "presentation" or table.css_first(
        "td table, th table, td h1, td h2, td pre"
    ):
        return False
    return bool(table.css_first("th")) or all(len(cell.text()) < _LONGEST_CELL for cell in table.css("td"))


def _paragraphs(pieces: list[tuple[str, _Context]]) -> Iterator[Block]:
    contexts = [context for text, context in pieces if text.strip()]
    if not contexts:
        return
    block, text = contexts[0].block, _INVISIBLE.sub("", "".join(text for text, _ in pieces))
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


def _number(attributes: dict[str, str | None], name: str, default: int) -> int:
    digits = re.match(r"\s*([0-9]{1,9})", attributes.get(name) or "")
    return int(digits[1]) if digits else default
