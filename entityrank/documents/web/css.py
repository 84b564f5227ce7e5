"""What a page's own style sheets and `style` attributes make of each element, on a desktop's screen."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any, NamedTuple

from entityrank._runtime.limits import check_count
from entityrank.documents.raised import LOWERED, RAISED

_PROPERTIES = {
    **{name: name for name in ("display", "visibility", "vertical-align", "position", "top", "bottom")},
    **{name: name for name in ("font-size", "font-weight", "white-space", "text-decoration", "list-style")},
    **{"font": "font-weight", "text-decoration-line": "text-decoration", "list-style-type": "list-style"},
    "font-variant-position": "vertical-align",
}
_SCREEN_PIXELS, _EM_PIXELS = 1280, 16
_WIDTH = re.compile(r"\(\s*(min|max)-(?:device-)?width\s*:\s*(\d+)[.\d]*(px|r?em)\s*\)")
_LENGTH = re.compile(r"-?(?:\d+\.?\d*|\.\d+)")
_NAMED = re.compile(r"[.#][\w-]++(?!\\)")
_QUALIFIER = re.compile(r"\[[^\]]*\]|\(.*\)|\\.")
MOST_TRIALS, MOST_MATCHES = 200_000_000, 5_000_000  # of a rule against an element

Declaration = tuple[str, str, bool]  # a property, its value, and whether it is !important


class Style(NamedTuple):
    """None is what an element does not state, and so takes from its tag or its parent."""

    display: str | None = None
    is_invisible: bool | None = None
    has_no_size: bool | None = None
    is_struck: bool | None = None
    is_bold: bool | None = None
    keeps_lines: bool | None = None
    rise: int | None = None
    list_style: str | None = None


def element_styles(page: Any) -> dict[int, Style]:
    """The cascade's result, by `mem_id`. Linked and imported sheets are never fetched."""
    from selectolax.lexbor import SelectolaxError

    stated, matches = defaultdict[int, tuple[Declaration, ...]](tuple), 0
    inline, style, overridden = cache(_inline_declarations), cache(_style), cache(_overridden)
    for selector, declarations in _rules(page):
        with suppress(SelectolaxError):  # a browser too passes over a selector that it does not know
            nodes = _selected(page, selector)
            check_count(
                matches := matches + len(nodes), MOST_MATCHES, "this", "uses of style rules", "split it up"
            )
            for node in nodes:
                stated[node.mem_id] = overridden(stated[node.mem_id], declarations)
    for node in page.css("[style]"):
        stated[node.mem_id] += inline(node.attrs["style"] or "")
    return {element: style(declarations) for element, declarations in stated.items() if declarations}


def _selected(page: Any, selector: str) -> list[Any]:
    """A long chain of descendants is matched link by link: lexbor tries every choice of ancestors."""
    first, *rest = links = re.sub(r"\s*([>+~])\s*", r"\1", selector).split()
    if len(links) < 3 or re.search(r"""["'(\[\\]""", selector):
        return list(page.css(selector))
    nodes = page.css(first)
    for link in rest:
        known = dict.fromkeys((node.mem_id for node in nodes), True)
        nodes = (
            [node for node in page.css(link) if _is_below(node, link.count(">") + 1, known)] if nodes else []
        )
    return list(nodes)


def _is_below(node: Any, steps: int, known: dict[int, bool]) -> bool:
    """Whether its ancestor so many steps up is a true one of `known`, or within one. The answer is added there."""
    for _ in range(steps):
        node = node.parent
    passed = []
    while node is not None and node.mem_id not in known:
        passed.append(node.mem_id)
        node = node.parent
    is_below = node is not None and known[node.mem_id]
    known.update(dict.fromkeys(passed, is_below))
    return is_below


def _overridden(
    weaker: tuple[Declaration, ...], stronger: tuple[Declaration, ...]
) -> tuple[Declaration, ...]:
    return tuple({(each[0], each[2]): each for each in weaker + stronger}.values())


def _rules(page: Any) -> list[tuple[str, tuple[Declaration, ...]]]:
    """Those that bear on what is read and may match, the weakest first."""
    sheets = [each.text() for each in page.css("style") if _is_screen(each.attrs.get("media") or "")]
    if not sheets:
        return []
    names = {
        f".{name}" for node in page.css("[class]") for name in (node.attrs["class"] or "").lower().split()
    }
    names |= {f"#{node.id or ''}".lower() for node in page.css("[id]")}
    rules = [
        (selector, declarations)
        for sheet in reversed(dict.fromkeys(reversed(sheets)))
        for selector, needed, declarations in _sheet_rules(sheet)
        if needed <= names
    ]
    trials = len(rules) * len(page.css("*"))
    check_count(trials, MOST_TRIALS, "this", "pairs of a style rule and an element", "split it up")
    return sorted(rules, key=lambda rule: _specificity(rule[0]))


@lru_cache(8)  # a book's chapters and a site's pages share theirs
def _sheet_rules(sheet: str) -> list[tuple[str, set[str], tuple[Declaration, ...]]]:
    """Each selector, with the classes and ids that a page must have for it to match."""
    import tinycss2

    return [
        (each, set() if "\\" in each else set(_NAMED.findall(_QUALIFIER.sub("", each.lower()))), declarations)
        for rule in _screen_rules(tinycss2.parse_stylesheet(sheet, skip_comments=True))
        if (declarations := _declarations(rule.content))
        for each in _selectors(rule.prelude)
    ]


def _screen_rules(rules: Iterable[Any]) -> Iterator[Any]:
    import tinycss2

    for rule in rules:
        if rule.type == "qualified-rule":
            yield rule
        elif rule.type == "at-rule" and rule.content:
            name, condition = rule.lower_at_keyword, tinycss2.serialize(rule.prelude).strip()
            is_supported = name == "supports" and not condition.startswith("not")
            if name == "layer" or is_supported or (name == "media" and _is_screen(condition)):
                yield from _screen_rules(tinycss2.parse_rule_list(rule.content))


def _is_screen(media: str) -> bool:
    def holds(term: str) -> bool:
        if width := _WIDTH.fullmatch(term):
            pixels = int(width[2][:9]) * (1 if width[3] == "px" else _EM_PIXELS)
            return pixels <= _SCREEN_PIXELS if width[1] == "min" else pixels >= _SCREEN_PIXELS
        return term.removeprefix("only ") in ("", "all", "screen", "not print")

    return any(all(holds(term.strip()) for term in each.split(" and ")) for each in media.lower().split(","))


def _selectors(prelude: list[Any]) -> list[str]:
    selectors = [""]
    for token in prelude:
        if token == ",":
            selectors.append("")
        else:
            selectors[-1] += token.serialize()
    # A pseudo-element is not the element, and nothing is pointed at or focused.
    return [
        each.strip()
        for each in selectors
        if each.strip() and not re.search(r"::|:(before|after|first-l)", each)
    ]


def _specificity(selector: str) -> tuple[int, int, int]:
    selector = re.sub(
        r":where\([^()]*\)|:(?:not|is|has)(?=\()|\\.", "", re.sub(r"\[[^\]]*\]", ".a", selector)
    )
    tags = re.findall(r"(?:^|[\s>+~(])[A-Za-z]", selector)
    return selector.count("#"), selector.count(".") + selector.count(":"), len(tags)


def _declarations(tokens: list[Any]) -> tuple[Declaration, ...]:
    import tinycss2

    return tuple(
        (name, tinycss2.serialize(each.value).strip().lower(), each.important)
        for each in tinycss2.parse_blocks_contents(tokens)
        if each.type == "declaration" and (name := _PROPERTIES.get(each.lower_name))
    )


def _inline_declarations(style: str) -> tuple[Declaration, ...]:
    """Generated pages have thousands, for which a full tokenizer would take as long as all the rest."""
    stated = (each.partition(":") for each in re.sub(r"/\*.*?(?:\*/|$)", "", style.lower()).split(";"))
    return tuple(
        (_PROPERTIES[name.strip()], value.partition("!")[0].strip(), "!" in value)
        for name, _, value in stated
        if name.strip() in _PROPERTIES
    )


def _style(declarations: tuple[Declaration, ...]) -> Style:
    values = {name: value for name, value, _ in sorted(declarations, key=lambda each: each[2])}

    def has(name: str, pattern: str) -> bool | None:
        value = values.get(name, "inherit")
        return None if value == "inherit" else bool(re.search(pattern, value))

    return Style(
        display=values.get("display"),
        is_invisible=has("visibility", "hidden|collapse"),
        has_no_size=has("font-size", r"^0(\.0*)?[a-z%]*$"),
        is_struck=has("text-decoration", "line-through"),
        is_bold=has("font-weight", r"bold|\b[6-9]00\b"),
        keeps_lines=has("white-space", "pre|break-spaces"),
        rise=_rise(values),
        list_style=values.get("list-style"),
    )


def _rise(values: dict[str, str]) -> int | None:
    def length(name: str) -> float:
        return float(found[0]) if (found := _LENGTH.match(values.get(name, ""))) else 0

    align = values.get("vertical-align")
    height = length("vertical-align")
    if values.get("position") == "relative":
        height += length("bottom") or -length("top")
    is_resized = "font-size" in values  # text of the usual size is moved only to line it up
    if align == "super" or (is_resized and (height > 0 or align in ("top", "text-top"))):
        return RAISED
    return LOWERED if align == "sub" else None
