"""Word's files, as they would be printed with their tracked changes accepted."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from entityrank._runtime import limits
from entityrank.documents.blocks import NOTICE, Block
from entityrank.documents.charsets import decoded
from entityrank.documents.forms import box
from entityrank.documents.mail import archived_page_blocks
from entityrank.documents.office.drawings import drawing_blocks, equation_text
from entityrank.documents.office.rtf import rtf_blocks
from entityrank.documents.office.to_html import (
    PAGE_COUNT,
    Look,
    Paragraph,
    TableCell,
    as_drawn,
    body_html,
    margin_html,
    run_html,
    table_html,
)
from entityrank.documents.office.word_styles import WordNumbering, WordStyles, is_on, properties
from entityrank.documents.package import (
    MOST_NESTED_FILES,
    Relationship,
    children,
    markup_bytes,
    open_package,
    parsed,
    read_part,
    relationships,
    whole_number,
)
from entityrank.documents.web.html import html_blocks
from entityrank.errors import InputError

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NEVER_SHOWN = ("del", "moveFrom", "rt", "pPr", "rPr", "sdtPr", "sdtEndPr")
_WRAPPERS = ("sdt", "sdtContent", "customXml", "ins", "moveTo")
_PAGE_FIELDS = ("PAGE", "NUMPAGES", "SECTIONPAGES")
_TABLE_PARTS = {"firstCol": 0x80, "lastCol": 0x100, "firstRow": 0x20, "lastRow": 0x40}  # tblLook's bits
_LONGEST_HEADING, _LONGEST_INSTRUCTION, _MOST_OPEN_FIELDS = 200, 100, 100
_NOTHING = Element("nothing")


@dataclass
class _OpenField:
    """A field that has begun. Its instruction is never shown, and its result follows that."""

    form: Element | None
    instruction: str = ""
    has_result: bool = False

    @property
    def name(self) -> str:
        return "".join(self.instruction.upper().split()[:1])


@dataclass
class _WordStory:
    """A run of text that has its own fields and links: the body, a header or a note."""

    links: dict[str, Relationship]
    is_margin: bool = False
    fields: list[_OpenField] = field(default_factory=list)
    floating: list[Paragraph] = field(default_factory=list)  # text boxes, which follow their paragraph


@dataclass
class _Allowance:
    """What is left for a file and those within it."""

    markup_bytes: int
    depth: int = MOST_NESTED_FILES


def docx_blocks(content: bytes) -> Iterator[Block]:
    return _WordFile(content, _Allowance(limits.MOST_WORD_MARKUP_BYTES)).blocks()


class _WordFile:
    def __init__(self, content: bytes, allowance: _Allowance) -> None:
        self._archive, self._allowance = open_package(content, allowance.markup_bytes), allowance
        allowance.markup_bytes -= markup_bytes(self._archive)
        self._main = dict(relationships(self._archive, "").values()).get(
            "officeDocument", "word/document.xml"
        )
        self._links = relationships(self._archive, self._main)
        self._parts = dict(self._links.values())
        self._styles = WordStyles(self._part("styles"))
        self._numbering = WordNumbering(self._part("numbering"), self._styles)
        self._notes: dict[tuple[str, str | None], None] = {}  # those that shown text refers to, in order
        self._embedded, self._read = list[Iterable[Block]](), set[str]()

    def _part(self, kind: str) -> Element:
        name = self._parts.get(kind, f"word/{kind}.xml")
        return _parsed_text(read_part(self._archive, name)) if name in self._archive.namelist() else _NOTHING

    def blocks(self) -> Iterator[Block]:
        body = _parsed_text(read_part(self._archive, self._main)).find("body")
        if body is None:
            raise InputError("this is another kind of Office file than Word's; give it its own suffix")
        html = body_html(self._paragraphs(body, _WordStory(self._links)))
        html += body_html(self._note_paragraphs())
        headers, footers = (margin_html(self._margins(body, kind)) for kind in ("header", "footer"))
        return html_blocks(headers + html + footers, self._embedded)

    def _note_paragraphs(self) -> Iterator[Paragraph]:
        for kind in dict.fromkeys(kind for kind, _ in self._notes):
            links = relationships(self._archive, self._parts.get(kind, ""))
            for note in self._part(kind):
                if (kind, note.get("id")) in self._notes:
                    yield from self._paragraphs(note, _WordStory(links))

    def _margins(self, body: Element, kind: str) -> Iterator[Iterator[Paragraph]]:
        """Those that some page shows. A section keeps each kind from the one before, unless it has its own."""
        has_even = is_on(properties(self._part("settings")), "evenAndOddHeaders")
        inherited, shown = dict[str, str](), list[str]()
        for section in body.findall(".//pPr/sectPr") + body.findall("sectPr"):
            inherited |= {
                each.get("type", "default"): each.get("id", "")
                for each in section.findall(f"{kind}Reference")
            }
            wanted = ["first"] * is_on(properties(section), "titlePg") + ["default"] + ["even"] * has_even
            shown += [
                self._links[id].part for each in wanted if (id := inherited.get(each, "")) in self._links
            ]
        for name in dict.fromkeys(shown):
            story = _WordStory(relationships(self._archive, name), is_margin=True)
            yield self._paragraphs(_parsed_text(read_part(self._archive, name)), story)

    def _paragraphs(
        self, parent: Element, story: _WordStory, table: tuple[str, ...] = ()
    ) -> Iterator[Paragraph]:
        carried = list[str]()  # a paragraph whose end is deleted runs into the next
        for element in _shown_children(parent):
            if element.tag == "p":
                settings = element.find("pPr")
                style = self._styles.named(properties(settings).get("pStyle"), "paragraph")
                carried.append(self._inline(element, story, style, table))
                if {"del", "moveFrom"}.isdisjoint(properties(end := element.find("pPr/rPr"))):
                    html, carried = "".join(carried), []
                    if html or not self._styles.look(end, style, table).is_withdrawn:
                        yield self._numbered(html, style, element, bool(table))
                yield from story.floating
                story.floating = []
            elif element.tag == "tbl":
                yield self._table(element, story)
            elif element.tag == "altChunk":
                yield self._embed(story.links.get(element.get("id", "")))
            else:
                yield from self._paragraphs(element, story, table)
        yield Paragraph("".join(carried))

    def _numbered(self, html: str, style: str, paragraph: Element, is_in_table: bool) -> Paragraph:
        tag = self._styles.tag(style, properties(paragraph.find("pPr")))
        label, depth = self._numbering.next_label(style, paragraph.find("pPr/numPr"))
        text = re.sub("<[^>]*>", "", html)
        if tag[0] == "h" and len(text) > _LONGEST_HEADING:  # contracts give whole clauses a heading's style
            tag = "p"
        is_row_number = is_in_table and paragraph.find(".//t") is None
        if label and (text.strip() or is_row_number):
            html = run_html(f"{label} ", Look(is_bold=html.startswith("<b>"))) + html
        return Paragraph(html, tag, depth if tag == "p" else 0)

    def _table(self, table: Element, story: _WordStory) -> Paragraph:
        style = self._styles.named(properties(table.find("tblPr")).get("tblStyle"), "table")
        styled, made = _styled_parts(table), list[list[TableCell]]()
        rows = [each for each in children(table, "tr", _WRAPPERS) if each.find("trPr/del") is None]
        is_header = True  # only the first rows can be
        for row in rows:
            settings, cells = properties(row.find("trPr")), list(children(row, "tc", _WRAPPERS))
            is_header &= is_on(settings, "tblHeader")
            skipped = whole_number(settings.get("gridBefore"))
            line = [TableCell("", skipped)] * (skipped > 0)
            for cell in cells:
                edges = zip(_TABLE_PARTS, (cells[0], cells[-1], rows[0], rows[-1]), strict=True)
                parts = (part for part, edge in edges if edge in (cell, row) and part in styled)
                stated = properties(cell.find("tcPr"))
                html = body_html(self._paragraphs(cell, story, (style, *parts))) * ("cellDel" not in stated)
                width = max(whole_number(stated.get("gridSpan")), 1)
                if line and stated.get("hMerge", "restart") != "restart":
                    line[-1].width += width
                else:
                    line.append(
                        TableCell(html, width, 1, stated.get("vMerge", "restart") != "restart", is_header)
                    )
            made.append(line)
        return table_html(made, [whole_number(each.get("w")) for each in table.findall("tblGrid/gridCol")])

    def _inline(self, parent: Element, story: _WordStory, style: str, table: tuple[str, ...]) -> str:
        pieces = []
        for element in _shown_children(parent):
            if element.tag == "r":
                look = self._styles.look(element.find("rPr"), style, table)
                pieces.append(run_html("".join(self._run_texts(element, story, look)), look))
            elif element.tag in ("oMath", "oMathPara"):
                pieces.append(run_html(equation_text(element), Look()))
            elif (ticked := element.find("sdtPr/checkbox")) is not None:
                is_shown = self._inline(element, story, style, table)
                pieces.append(box(is_on(properties(ticked), "checked")) * bool(is_shown))
            elif element.tag == "fldSimple":
                story.fields.append(_OpenField(None, element.get("instr", ""), has_result=True))
                pieces.append(self._inline(element, story, style, table))
                pieces.append(_end_field(story))
            else:
                pieces.append(self._inline(element, story, style, table))
        return "".join(pieces)

    def _run_texts(self, run: Element, story: _WordStory, look: Look) -> Iterator[str]:
        for element in _shown_children(run):
            tag = element.tag
            if tag == "fldChar":
                yield _field_step(element, story)
            elif tag == "instrText" and story.fields:
                begun = story.fields[-1]
                begun.instruction = (begun.instruction + (element.text or "")).lstrip()[:_LONGEST_INSTRUCTION]
            elif look.is_withdrawn or (
                story.fields and not all(_shows(each, story) for each in story.fields)
            ):
                continue
            elif tag == "t":
                yield (element.text or "").replace("\n", " ")
            elif tag in _CHARACTERS:
                yield _CHARACTERS[tag]
            elif tag == "sym" and re.fullmatch(r"[0-9A-Fa-f]{1,4}", code := element.get("char", "")):
                yield as_drawn(chr(int(code, 16)), element.get("font", ""))
            elif tag in ("footnoteReference", "endnoteReference"):
                self._notes[tag.replace("Reference", "s"), element.get("id")] = None
                if is_on(element.attrib, "customMarkFollows"):
                    return
            elif tag == "ruby":
                yield from (each.text or "" for each in element.findall("rubyBase//t"))
            elif tag in ("drawing", "pict", "object"):
                story.floating += self._floating(element, story)
            elif len(element):
                yield from self._run_texts(element, story, look)

    def _floating(self, drawing: Element, story: _WordStory) -> Iterator[Paragraph]:
        marks = [drawing.find("docPr"), drawing.find("cNvPr")]
        is_hidden = any(each is not None and is_on(each.attrib, "hidden") for each in marks)
        if is_hidden or "visibility:hidden" in drawing.get("style", ""):
            return
        for element in _shown_children(drawing):
            if element.tag == "txbxContent":
                yield from self._paragraphs(element, _WordStory(story.links, story.is_margin))
            elif element.tag in ("chart", "relIds"):
                yield self._embed(story.links.get(element.get("dm") or element.get("id", "")))
            else:
                yield from self._floating(element, story)

    def _embed(self, link: Relationship | None) -> Paragraph:
        if link is None or link.part in self._read:
            return Paragraph("")
        self._read.add(link.part)
        content = read_part(self._archive, link.part)
        is_drawing = link.kind in ("chart", "chartEx", "diagramData")
        self._embedded.append(
            drawing_blocks(parsed(content)) if is_drawing else self._chunk(content, link.part)
        )
        return Paragraph(f"<object data-embedded={len(self._embedded) - 1}></object>", "div")

    def _chunk(self, content: bytes, name: str) -> Iterable[Block]:
        """A file that Word would import at this place when it opens the document."""
        if zipfile.is_zipfile(io.BytesIO(content)):
            if not self._allowance.depth:
                return [Block(f"{name}: over the limit of {MOST_NESTED_FILES} files within files", NOTICE)]
            self._allowance.depth -= 1
            blocks = list(_WordFile(content, self._allowance).blocks())
            self._allowance.depth += 1
            return blocks
        if content.lstrip().startswith(b"{\\rtf"):
            return rtf_blocks(content)
        if re.search(rb"(?im)^MIME-Version:", content[:1024]) or name.lower().endswith((".mht", ".mhtml")):
            return archived_page_blocks(content)
        text = decoded(content, "")
        if re.search(r"<(\w+:)?(wordDocument|package)\b", text[:1024]):
            return [
                Block(
                    f"{name}: this embedded part is not read; open the file in Word and save it again", NOTICE
                )
            ]
        is_html = not name.lower().endswith(".txt") and (
            name.lower().endswith(("htm", "html")) or "</" in text
        )
        return html_blocks(content if is_html else f"<div>{run_html(text, Look())}</div>")


def _parsed_text(xml: bytes) -> Element:
    """A field that never ends is no field, or all the rest would be its instruction."""
    root, begun = parsed(xml), list[Element]()
    for mark in root.iter("fldChar"):
        if mark.get("fldCharType") == "begin":
            begun.append(mark)
            limits.check_count(len(begun), _MOST_OPEN_FIELDS, "this", "fields within fields", "unlink them")
        elif mark.get("fldCharType") == "end":
            del begun[-1:]
    for mark in begun:
        mark.attrib.clear()
    return root


def _shown_children(parent: Element) -> Iterator[Element]:
    if parent.tag == "AlternateContent":  # the same thing, for newer and older programs
        yield from parent[:1]
    elif parent.tag != "sdt" or not is_on(properties(parent.find("sdtPr")), "showingPlcHdr"):
        yield from (each for each in parent if each.tag not in _NEVER_SHOWN)


def _styled_parts(table: Element) -> list[str]:
    """The edges of a table that take their own look from its style."""
    stated = next(iter(table.findall("tblPr/tblLook")), _NOTHING).attrib
    bits = int(stated["val"], 16) if re.fullmatch(r"[0-9A-Fa-f]{1,4}", stated.get("val", "")) else 0
    return [
        part
        for part, bit in _TABLE_PARTS.items()
        if bits & bit or is_on(stated, part.replace("Col", "Column"))
    ]


def _shows(begun: _OpenField, story: _WordStory) -> bool:
    is_mark = begun.name == "NOTEREF" and "\\f" in begun.instruction
    is_form = begun.name in ("FORMCHECKBOX", "FORMDROPDOWN") and begun.form is not None
    return begun.has_result and not (is_mark or is_form or (story.is_margin and begun.name in _PAGE_FIELDS))


def _field_step(mark: Element, story: _WordStory) -> str:
    step = mark.get("fldCharType")
    if step == "begin":
        story.fields.append(_OpenField(mark.find("ffData")))
    elif story.fields and step == "separate":
        story.fields[-1].has_result = True
    elif story.fields and step == "end":
        return _end_field(story)
    return ""


def _end_field(story: _WordStory) -> str:
    """What a field shows in place of a result."""
    ended = story.fields.pop()
    if story.is_margin and ended.name in _PAGE_FIELDS:
        return PAGE_COUNT
    form = _NOTHING if ended.form is None else ended.form
    if stated := properties(form.find("checkBox")):
        return box(is_on(stated, "checked" if "checked" in stated else "default"))
    stated = properties(form.find("ddList"))
    entries = [each.get("val", "") for each in form.findall("ddList/listEntry")]
    return "".join(entries[whole_number(stated.get("result", stated.get("default"))) :][:1])
