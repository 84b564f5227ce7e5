"""A Word file's styles and numbering, resolved as ECMA-376 part 1 lays down in 17.7 and 17.9."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from xml.etree.ElementTree import Element

from entityrank.documents.office.to_html import ListCounter, Look
from entityrank.documents.package import whole_number
from entityrank.documents.raised import LOWERED, RAISED

Properties = dict[str, str]

_OFF = ("0", "false", "off")
_TOGGLES = ("b", "strike", "vanish")  # styles of different kinds that both set one of these cancel out
_WITHDRAWING = ("strike", "dstrike", "vanish", "del", "moveFrom")
_RISES = {"superscript": RAISED, "subscript": LOWERED}
_MOST_BASES = 30
_LEAST_RISE = 4  # half points
_NUMERALS = {
    **{"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I", "decimalZero": "01"},
    **{"ordinal": "1st", "cardinalText": "One", "bullet": "", "none": ""},
    **dict.fromkeys(
        ("chineseCounting", "chineseCountingThousand", "japaneseCounting", "taiwaneseCountingThousand"), "一"
    ),
}


def properties(element: Element | None) -> Properties:
    """The settings in an element such as `rPr`. One without a value is switched on."""
    return {
        each.tag: each.get("val", each.get("ascii", "1")) for each in (() if element is None else element)
    }


def is_on(stated: Properties, name: str) -> bool:
    return stated.get(name, "0") not in _OFF


class WordStyles:
    def __init__(self, root: Element) -> None:
        self._styles = {id: each for each in root.findall("style") if (id := each.get("styleId"))}
        self._defaults = properties(root.find("docDefaults/rPrDefault/rPr"))
        self._usual = {
            each.get("type", "paragraph"): id
            for id, each in self._styles.items()
            if is_on(each.attrib, "default")
        }
        self.stated, self._of_styles = cache(self._stated), cache(self._from_styles)

    def named(self, id: str | None, kind: str) -> str:
        """The style that applies where this one is asked for."""
        return id if id in self._styles else self._usual.get(kind, "")

    def lineage(self, id: str) -> Iterator[tuple[str, Element]]:
        """A style and those that it is based on, nearest first."""
        seen = set[str]()
        while id in self._styles and id not in seen and len(seen) < _MOST_BASES:
            seen.add(id)
            yield id, self._styles[id]
            id = properties(self._styles[id]).get("basedOn", "")

    def _stated(self, id: str, path: str) -> Properties:
        styles = reversed(list(self.lineage(id)))
        return {name: value for _, each in styles for name, value in properties(each.find(path)).items()}

    def look(self, run: Element | None, paragraph_style: str, table: tuple[str, ...]) -> Look:
        """`table` is the style of the table around the run, and the parts of it, such as `firstRow`, that it is in."""
        direct = properties(run)
        stated = (
            self._of_styles(self.named(direct.get("rStyle"), "character"), paragraph_style, table) | direct
        )
        rise = _RISES.get(stated.get("vertAlign", ""), 0)
        return Look(
            any(is_on(stated, name) for name in _WITHDRAWING),
            is_on(stated, "b"),
            rise or (RAISED if whole_number(stated.get("position")) >= _LEAST_RISE else 0),
            stated.get("rFonts", ""),
        )

    def _from_styles(self, character: str, paragraph: str, table: tuple[str, ...]) -> Properties:
        paths = ["rPr", *(f"tblStylePr[@type='{part}']/rPr" for part in table[1:])] if table else []
        of_table = {name: value for path in paths for name, value in self.stated(table[0], path).items()}
        levels = [of_table, self.stated(paragraph, "rPr"), self.stated(character, "rPr")]
        stated = {name: value for level in [self._defaults, *levels] for name, value in level.items()}
        for name in _TOGGLES:
            if count := sum(is_on(level, name) for level in levels):
                stated[name] = "1" if count % 2 or is_on(self._defaults, name) else "0"
        return stated

    def tag(self, id: str, direct: Properties) -> str:
        """HTML's name for a paragraph."""
        name = properties(self._styles.get(id)).get("name", id).lower()
        if re.fullmatch(r"toc ?\d", name):
            return "nav"
        if heading := re.fullmatch(r"title|heading ?([1-9])", name):
            return f"h{min(int(heading[1] or 1), 6)}"
        level = whole_number((self.stated(id, "pPr") | direct).get("outlineLvl"), 9)
        return f"h{min(level + 1, 6)}" if 0 <= level < 9 else "p"


class WordNumbering:
    """Lists that share a definition count on together, unless one overrides where a level starts."""

    def __init__(self, root: Element, styles: WordStyles) -> None:
        self._lists = {each.get("numId"): each for each in root.findall("num")}
        self._definitions = {each.get("abstractNumId"): each for each in root.findall("abstractNum")}
        self._styles, self._counters = styles, defaultdict[Element, ListCounter](ListCounter)
        self._begun, self._levels = set[tuple[str, int]](), cache(self._list_levels)

    def next_label(self, style: str, direct: Element | None) -> tuple[str, int]:
        """A paragraph's number, which a bullet has not, and its depth in its list. Each call counts a paragraph."""
        own = properties(direct)
        stated = self._styles.stated(style, "pPr/numPr") | own
        id = stated.get("numId", "")
        definition, levels = self._levels(id)
        linked = (
            n for name, _ in self._styles.lineage(style) for n in levels if levels[n].get("pStyle") == name
        )
        depth = whole_number(own.get("ilvl") or str(next(linked, stated.get("ilvl"))))
        if definition is None or depth not in levels:
            return "", 0
        counter, level = self._counters[definition], levels[depth]
        if "startOverride" in level and (id, depth) not in self._begun:
            self._begun.add((id, depth))
            counter.numbers.pop(depth, None)
        restarted = [n for n in levels if depth < min(n, whole_number(levels[n].get("lvlRestart"), n))]
        counter.advance(depth, _start(level), restarted)
        if level.get("numFmt") == "bullet":
            return "", depth + 1

        def shown(found: re.Match[str]) -> str:
            above = levels.get(number := int(found[1]) - 1, {})
            like = "1" if is_on(level, "isLgl") else _NUMERALS.get(above.get("numFmt", ""), "1")
            return counter.shown(number, _start(above), like)

        return re.sub(r"%(\d)", shown, level.get("lvlText", "")[:100]), depth + 1

    def _list_levels(self, id: str) -> tuple[Element | None, dict[int, Properties]]:
        definition = self._definition(id)
        if style := properties(definition).get("numStyleLink"):
            definition = self._definition(self._styles.stated(style, "pPr/numPr").get("numId", ""))
        if definition is None:
            return None, {}
        levels = {whole_number(each.get("ilvl")): properties(each) for each in definition.findall("lvl")}
        for each in self._lists[id].findall("lvlOverride"):
            depth = whole_number(each.get("ilvl"))
            levels[depth] = levels.get(depth, {}) | properties(each.find("lvl")) | properties(each)
        return definition, levels

    def _definition(self, id: str) -> Element | None:
        return self._definitions.get(properties(self._lists.get(id)).get("abstractNumId", ""))


def _start(level: Properties) -> int:
    return whole_number(level.get("startOverride", level.get("start")), 1 if not level else 0)
