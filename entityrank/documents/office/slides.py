"""PowerPoint's slides, with their notes."""

import re
import zipfile
from collections.abc import Iterator
from functools import cache
from xml.etree.ElementTree import Element

from entityrank.documents.blocks import NOTICE, Block
from entityrank.documents.forms import chosen
from entityrank.documents.grid import Cell, Grid
from entityrank.documents.office.drawings import drawing_blocks, equation_text
from entityrank.documents.office.slide_layout import Shape, arranged
from entityrank.documents.office.to_html import ListCounter
from entityrank.documents.package import open_package, parsed, read_part, relationships, whole_number
from entityrank.documents.plain import plain_blocks
from entityrank.documents.raised import joined
from entityrank.documents.tables import table_blocks
from entityrank.errors import InputError

_ON = ("1", "true")
_TITLES, _MARGINS = ("title", "ctrTitle"), ("sldNum", "ftr", "dt", "hdr")
_NUMERALS = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}
_BRACKETS = {"ParenBoth": "({})", "ParenR": "{})", "Plain": "{}"}
_SLIDE_ID = re.compile(rb"""<(?:\w+:)?sldId\b[^<>]*\s\w+:id=["']([^"']+)""")  # beside an id without a prefix


def pptx_blocks(content: bytes) -> Iterator[Block]:
    deck = _Deck(open_package(content))
    for number, name in enumerate(deck.slides, 1):
        yield from (block._replace(slide=number) for block in deck.slide_blocks(name))


class _Deck:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        main = dict(relationships(archive, "").values()).get("officeDocument", "ppt/presentation.xml")
        stored, links = read_part(archive, main), relationships(archive, main)
        if (root := parsed(stored)).tag != "presentation":
            raise InputError("this is another kind of Office file than PowerPoint's; give it its own suffix")
        self.slides = dict.fromkeys(links[id.decode()].part for id in _SLIDE_ID.findall(stored))
        self._archive, self._size = archive, _pair(root.find("sldSz"), "cx", "cy")
        self._placeholders, self._drawn = cache(self._placeholders_of), set[str]()

    def slide_blocks(self, name: str) -> list[Block]:
        self._links, slide = relationships(self._archive, name), self._part(name)
        parts = dict(self._links.values())
        self._layout = parts.get("slideLayout", "")
        titles, shapes, aside = list[Block](), list[Shape](), list[Block]()
        for element in _shown(slide.find("cSld/spTree")):
            shape, role = self._shape(element), _role(element)
            if role in _TITLES and not titles:
                titles = [Block(" ".join(shape.text.split()), "heading")] * bool(shape.blocks)
            elif role in _MARGINS or self._is_off_slide(shape):
                aside += [
                    each._replace(kind="navigation") for each in shape.blocks if not each.text.isdigit()
                ]
            elif shape.blocks:
                shapes.append(shape)
        blocks = [*titles, *chosen(arranged(shapes))]
        if not blocks and slide.find(".//pic") is not None:
            blocks.append(Block("only pictures; if they are of text, run them through OCR first", NOTICE))
        for each in _shown(
            self._part(parts["notesSlide"]).find("cSld/spTree") if "notesSlide" in parts else None
        ):
            blocks += map(Block, _lines([each]) if _role(each) == "body" else ())
        if slide.get("show", "1") not in _ON:  # skipped in the show, but not by one who opens the file
            blocks = [each._replace(kind="navigation") for each in blocks if each.kind != NOTICE]
        return blocks + aside

    def _part(self, name: str) -> Element:
        return parsed(read_part(self._archive, name))

    def _is_off_slide(self, shape: Shape) -> bool:
        sides = zip(shape.corner, shape.size, self._size, strict=True)
        return any(start + size < 0 or 0 < end <= start for start, size, end in sides)

    def _placeholders_of(self, part: str) -> tuple[list[Element], str]:
        """Those of a layout or master, and its own master."""
        shapes = [each for each in self._part(part).iter("sp") if _role(each)] if part else []
        return shapes, dict(relationships(self._archive, part).values()).get("slideMaster", "")

    def _lineage(self, shape: Element) -> list[Element]:
        """A shape, and the placeholders from which it takes its place and look."""
        if not _role(shape):
            return [shape]
        of_layout, master = self._placeholders(self._layout)
        lineage = [shape, *[each for each in of_layout if _role(each, "idx") == _role(shape, "idx")][:1]]
        role = "title" if _role(lineage[-1]) in _TITLES else _role(lineage[-1]).replace("subTitle", "body")
        return lineage + [each for each in self._placeholders(master)[0] if _role(each) == role][:1]

    def _shape(self, element: Element) -> Shape:
        lineage = self._lineage(element)
        if element.tag == "grpSp":  # its members are placed on a scale of their own
            blocks = list(arranged([each for each in map(self._shape, _shown(element)) if each.blocks]))
        elif (table := element.find("graphic/graphicData/tbl")) is not None:
            blocks = list(table_blocks(_grid(table)))
        elif element.tag == "graphicFrame":
            ids = (each.get("dm") or each.get("id", "") for each in element.findall("graphic/graphicData/*"))
            parts = {
                self._links[id].part
                for id in ids
                if id in self._links and self._links[id].kind in ("chart", "diagramData")
            }
            blocks = [block for part in parts - self._drawn for block in drawing_blocks(self._part(part))]
            self._drawn |= parts
        else:
            lines = [each.text for line in _lines(lineage) for each in plain_blocks(line)]
            blocks = [Block(line, "item" if len(lines) > 1 else "paragraph") for line in lines]
        frames = [frame for each in lineage for frame in each.findall("*/xfrm[off]") + each.findall("xfrm")]
        frame = frames[0] if frames else element
        return Shape(_pair(frame.find("off"), "x", "y"), _pair(frame.find("ext"), "cx", "cy"), blocks)


def _shown(tree: Element | None) -> Iterator[Element]:
    for element in () if tree is None else tree:
        if element.tag == "AlternateContent":  # the same thing, for newer and older programs
            yield from _shown(element.find("*"))
        elif any(each.get("hidden") not in _ON for each in element.findall("*/cNvPr")):
            yield element


def _role(shape: Element, attribute: str = "type") -> str:
    """What a placeholder is for, or its number. Other shapes have neither."""
    mark = shape.find("*/nvPr/ph")
    return "" if mark is None else mark.get(attribute, "body" if attribute == "type" else "0")


def _pair(element: Element | None, first: str, second: str) -> tuple[int, int]:
    return (
        (0, 0) if element is None else (whole_number(element.get(first)), whole_number(element.get(second)))
    )


def _grid(table: Element) -> Grid:
    grid, has_header = Grid(), any(each.get("firstRow") in _ON for each in table.findall("tblPr"))
    for number, row in enumerate(table.findall("tr")):
        for column, source in enumerate(row.findall("tc")):
            if source.get("hMerge") not in _ON and source.get("vMerge") not in _ON:
                cell = Cell("\n".join(_lines([source])), is_bold=has_header and not number)
                grid.put(
                    cell, number, column, *(max(each, 1) for each in _pair(source, "rowSpan", "gridSpan"))
                )
    return grid


def _lines(lineage: list[Element]) -> Iterator[str]:
    counter = ListCounter()
    for paragraph in lineage[0].findall("txBody/p"):
        own = paragraph.findall("pPr")
        depth = whole_number(own[0].get("lvl")) if own else 0
        levels = own + [
            each for shape in lineage for each in shape.findall(f"txBody/lstStyle/lvl{depth + 1}pPr")
        ]
        looks = [look for each in levels for look in each.findall("defRPr")]
        if text := joined(_piece(each, looks) for each in paragraph).strip():
            yield _label(levels, counter, depth) + text


def _piece(run: Element, inherited: list[Element]) -> tuple[str, int]:
    look = {name: value for each in reversed(run.findall("rPr") + inherited) for name, value in each.items()}
    if run.tag == "br":
        return "\n", 0
    if look.get("strike", "noStrike") != "noStrike":
        return "", 0
    height = whole_number(look.get("baseline"))
    return equation_text(run) if run.tag == "m" else run.findtext("t") or "", (height > 0) - (height < 0)


def _label(levels: list[Element], counter: ListCounter, depth: int) -> str:
    bullet = next(
        (each for level in levels for each in level if each.tag in ("buAutoNum", "buChar", "buNone")), None
    )
    if bullet is None or bullet.tag != "buAutoNum":
        counter.numbers = {level: number for level, number in counter.numbers.items() if level < depth}
        return ""
    scheme, start = bullet.get("type", ""), whole_number(bullet.get("startAt"), 1)
    counter.advance(depth, start)
    layout = next((each for name, each in _BRACKETS.items() if scheme.endswith(name)), "{}.")
    return layout.format(counter.shown(depth, start, _NUMERALS.get(scheme[:7], "1"))) + " "
