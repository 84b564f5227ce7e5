"""A parsed web page, and what a browser would know of its elements: hidden, numbered, filled in or navigation."""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from entityrank.documents.forms import box
from entityrank.documents.numerals import numeral
from entityrank.documents.web.css import Style, element_styles
from entityrank.errors import InputError

_UNSEEN = (
    "script, style, template, noscript, svg, iframe, datalist, button, input[role=button], rt, rp,"
    "annotation, annotation-xml, [role=doc-noteref], [role=doc-backlink], a[epub\\:type=noteref],"
    "a[href^='#footnote-ref'], a[href^='#_ftn'], a[href^='#_edn'], a.footnote-ref, a.footnote-reference,"
    ".entityrank"  # an answer saved beside the documents
)
_LINKED_MARK = re.compile(r"\W*\w{1,3}\W*")
_MATH_SIGNS = {"mfrac": "/", "msup": "^", "msub": "_", "msubsup": "_^"}  # between their children
_LIST_STYLES = {
    **{"none": "", "disc": "", "circle": "", "square": "", "decimal-leading-zero": "01", "decimal": "1"},
    **{"lower-alpha": "a", "lower-latin": "a", "upper-alpha": "A", "upper-latin": "A"},
    **{"lower-roman": "i", "upper-roman": "I"},
}
_SILENT_INPUTS = ("hidden", "password", "submit", "reset", "button", "image", "file", "color", "range")
_NAVIGATION = re.compile(
    r"\b(nav(bar|box|igation)?|(sub)?menu|sidebar|footer|contentinfo|complementary|breadcrumbs?|cookies?|toc"
    r"|related|share|pagination|ref(list|erences)|catlinks)\b"
)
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
_UNSTYLED = Style()


class WebPage:
    """Elements are known by their `mem_id`."""

    def __init__(self, html: str) -> None:
        from selectolax.lexbor import LexborHTMLParser

        _check_depth(html)
        page = LexborHTMLParser(html)
        self.root, self._styles = page.root, element_styles(page)
        for root in page.css("html, body"):  # a script shows the page that its style hides
            self._styles.pop(root.mem_id, None)
        self.unseen = {node.mem_id for node in page.css(_UNSEEN)}
        self.unseen.update(element for element, style in self._styles.items() if style.display == "none")
        hidden = page.css("body [hidden]:not([hidden=until-found]), dialog:not([open])")
        self.unseen.update(node.mem_id for node in hidden if not self.style(node).display)
        links = page.css("sup a[href*='#'], a[href*='#'] sup")
        self.unseen.update(node.mem_id for node in links if _LINKED_MARK.fullmatch(node.text()))
        self.navigation = set(_navigation(page))
        self.lines = {node.mem_id: stated_number(node, "data-line", 0) for node in page.css("[data-line]")}
        # What is shown before an element's own text.
        self.leads = dict(pair for each in page.css("ol") for pair in self._item_numbers(each))
        for node in page.css("[aria-checked]:not(input)"):
            self.leads[node.mem_id] = box(node.attrs["aria-checked"] == "true")
        for formula in page.css(", ".join(_MATH_SIGNS)):
            _write_on_one_line(formula)

    def style(self, node: Any) -> Style:
        return self._styles.get(node.mem_id, _UNSTYLED)

    def _item_numbers(self, ordered: Any) -> Iterator[tuple[int, str]]:
        items = [each for each in ordered.iter() if each.tag == "li" and each.mem_id not in self.unseen]
        stated = ordered.attributes
        step = -1 if "reversed" in stated else 1
        number = stated_number(ordered, "start", 1 if step == 1 else len(items))
        for item in items:
            number = stated_number(item, "value", number)
            names = (self.style(item).list_style or self.style(ordered).list_style or "").split()
            usual = item.attrs.get("type") or stated.get("type") or "1"
            like = next((_LIST_STYLES[name] for name in names if name in _LIST_STYLES), usual)
            if like and self.style(item).display in (None, "list-item"):
                yield item.mem_id, f"{numeral(number, like)}. "
            number += step


def stated_number(node: Any, name: str, default: int) -> int:
    digits = (value := node.attrs.get(name)) and re.match(r"\s*([0-9]{1,9})", value)
    return int(digits[1]) if digits else default


def entry(control: Any) -> str | None:
    """What a form's control shows, if it is one that is filled in."""
    stated = control.attributes
    kind = (stated.get("type") or "").lower()
    if kind in ("checkbox", "radio"):
        return box("checked" in stated)
    if control.tag == "select":
        options = control.css("option[selected]")
        if "multiple" not in stated:
            options = options[-1:] or control.css("option:not([disabled])")[:1]
        real = [each for each in options if each.attributes.get("value", "own text")]  # unlike "Choose one"
        return ", ".join(each.attrs.get("label") or " ".join(each.text().split()) for each in real)
    if kind in _SILENT_INPUTS:
        return None
    return str(control.text() if control.tag == "textarea" else stated.get("value") or "").strip()


def _check_depth(html: str) -> None:
    """The standard's algorithm takes time in proportion to the depth, for every tag."""
    if html.count("<") <= MOST_DEPTH:
        return
    steps = (-1 if closes else 1 for closes, name in _TAG.findall(html) if name.lower() not in _NEED_NO_END)
    if max(accumulate(steps, lambda depth, step: max(depth + step, 0)), default=0) > MOST_DEPTH:
        raise InputError(
            f"its tags nest over the limit of {MOST_DEPTH:,} deep; close those that are left open"
        )


def _navigation(page: Any) -> Iterator[int]:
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
            yield node.mem_id
    node = page.css_first("main, [role=main]")
    while node and node.parent and node.tag != "body":
        beside = (each for each in node.parent.iter() if each.mem_id != node.mem_id)
        yield from (each.mem_id for each in beside if not each.css_first("h1, article"))
        node = node.parent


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
