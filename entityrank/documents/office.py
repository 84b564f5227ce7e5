"""Word, PowerPoint, OpenDocument text, RTF and EPUB."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote
from xml.etree import ElementTree

from entityrank.documents.blocks import Block
from entityrank.documents.grid import Cell, Grid, Row
from entityrank.documents.html import html_blocks
from entityrank.documents.plain import plain_blocks
from entityrank.documents.tables import table_blocks
from entityrank.documents.wrapping import raised

_WORD_STYLES = "p[style-name='Title'] => h1:fresh\n" + "".join(
    f"p[style-name='toc {level}'] => nav > p:fresh\n" for level in (1, 2, 3)
)
_WORD_HIDDEN = re.compile(rb"<w:(?:vanish|dstrike)(?=[ /])")
_SLIDE_MARGINS = ("SLIDE_NUMBER", "FOOTER", "DATE", "HEADER")
_RTF_UNSEEN = re.compile(  # from the control word that hides to the one that ends it, or to the group's end
    r"\\(v|strike|striked1|deleted)1?(?![a-z0-9])(?:[^{}\\]|\\(?!(?:v|striked?|deleted)0|plain)(?s:.))*"
)
_ODF_TAGS = {
    **{"p": "p", "h": "h", "span": "span", "a": "span", "list-item": "li", "line-break": "br"},
    **{"table": "table", "table-header-rows": "thead", "table-row": "tr", "table-cell": "td"},
    **dict.fromkeys(("tracked-changes", "annotation", "note-citation", "hidden-text", "binary-data"), "del"),
    **{"note-body": "aside", "table-of-content": "nav"},
}


def docx_blocks(content: bytes) -> Iterator[Block]:
    import mammoth

    # mammoth shows hidden text but marks struck-out text, so the one is passed to it as the other.
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(copy := io.BytesIO(), "w") as target:
        for name in source.namelist():
            if name.endswith((".xml", ".rels")):
                target.writestr(name, _WORD_HIDDEN.sub(b"<w:strike", source.read(name)))
    return html_blocks(
        mammoth.convert_to_html(copy, style_map=_WORD_STYLES, convert_image=lambda _: []).value
    )


def pptx_blocks(content: bytes) -> Iterator[Block]:
    from pptx import Presentation

    for number, slide in enumerate(Presentation(io.BytesIO(content)).slides, 1):
        title = slide.shapes.title
        name = " ".join(_frame_lines(title.text_frame)) if title is not None and title.has_text_frame else ""
        blocks = list(_shape_blocks(shape for shape in slide.shapes if shape != title))
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame) is not None:
            blocks += map(Block, _frame_lines(notes))
        is_skipped = slide.element.get("show") in (
            "0",
            "false",
        )  # in the show, but not by one who opens the file
        for block in [Block(name, "heading")] * bool(name) + blocks:
            yield block._replace(slide=number, kind="navigation" if is_skipped else block.kind)


def _shape_blocks(shapes: Any) -> Iterator[Block]:
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        if hasattr(shape, "shapes"):
            yield from _shape_blocks(shape.shapes)
        elif getattr(shape, "has_table", False):
            yield from table_blocks(_slide_table(shape.table))
        elif shape.has_text_frame:
            is_margin = shape.is_placeholder and shape.placeholder_format.type.name in _SLIDE_MARGINS
            lines = [each.text for line in _frame_lines(shape.text_frame) for each in plain_blocks(line)]
            kind = "navigation" if is_margin else "item" if len(lines) > 1 else "paragraph"
            yield from (Block(line, kind) for line in lines if not (is_margin and line.isdigit()))


def _slide_table(table: Any) -> Grid:
    grid = Grid()
    for number, line in enumerate(table.rows):
        for column, source in enumerate(line.cells):
            if not source.is_spanned:
                cell = Cell(
                    "\n".join(_frame_lines(source.text_frame)), is_bold=table.first_row and not number
                )
                grid.put(cell, number, column, source.span_height, source.span_width)
    return grid


def _frame_lines(frame: Any) -> list[str]:
    for paragraph in frame.paragraphs:
        before = ""
        for run in paragraph.runs:
            if run.font._element.get("strike", "noStrike") != "noStrike":
                run.text = ""
            elif run.text.isdigit() and run.font._element.get("baseline", "0")[0] not in "0-":
                run.text = raised(before, run.text)
            before = run.text
    return [
        paragraph.text.replace("\v", "\n").strip() for paragraph in frame.paragraphs if paragraph.text.strip()
    ]


def odt_blocks(content: bytes) -> Iterator[Block]:
    """OpenDocument's elements are HTML's under other names."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        root = ElementTree.Element("both")
        names = sorted({"styles.xml", "content.xml"}.intersection(archive.namelist()), reverse=True)
        root.extend(ElementTree.fromstring(archive.read(name)) for name in names)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {name.rpartition("}")[2]: value for name, value in element.attrib.items()}
    styles = {
        style.get("name"): look.attrib
        for style in root.iter("style")
        for look in style.iter("text-properties")
    }
    body = next(root.iter("body"))
    for note in list(body.iter("note")):  # moved out of its sentence
        body.extend(note.iter("note-body"))
        del note[:]
    for element in body.iter():
        stated, look = element.attrib, styles.get(element.get("style-name"), {})
        if element.tag in ("s", "tab"):
            element.text = " "
        tag = _ODF_TAGS.get(element.tag, "tbody" if element.tag == "table-rows" else "span")
        element.tag = f"h{min(int(stated.get('outline-level', 1)), 6)}" if tag == "h" else tag
        element.attrib = {
            "colspan": stated.get("number-columns-spanned", "1"),
            "rowspan": stated.get("number-rows-spanned", "1"),
            "style": f"font-weight: {look.get('font-weight', '')}; display: {look.get('display', '')}",
        }
        if look.get("text-line-through-style", "none") != "none":
            element.set("hidden", "")
    return html_blocks(ElementTree.tostring(body, "unicode", method="html"))


def rtf_blocks(content: bytes) -> Iterator[Block]:
    from striprtf.striprtf import rtf_to_text

    # RTF is ASCII, with escapes for the rest. striprtf ends each cell of a table with a bar.
    text = rtf_to_text(_RTF_UNSEEN.sub("", content.decode("cp1252", "replace")), errors="replace")
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    rows: list[Row] = []
    for line in [*map(str.strip, text.replace("\n|", "|").split("\n")), ""]:
        if line.endswith("|"):
            rows.append({column: Cell(cell.strip()) for column, cell in enumerate(line.split("|"))})
        else:
            yield from table_blocks(rows)
            yield from [Block(line)] * bool(line)
            rows = []


def epub_blocks(content: bytes) -> Iterator[Block]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        container = ElementTree.fromstring(archive.read("META-INF/container.xml"))
        path = container.findall(".//{*}rootfile")[0].attrib["full-path"]
        package = ElementTree.fromstring(archive.read(path))
        for name, label in (("title", "Title"), ("creator", "Author"), ("publisher", "Publisher")):
            texts = (each.text or "" for each in package.findall(f".//{{*}}{name}"))
            yield from (Block(text.strip(), "field", row=label) for text in texts if text.strip())
        files = {item.get("id"): unquote(item.get("href", "")) for item in package.findall(".//{*}item")}
        for name in dict.fromkeys(files[each.get("idref")] for each in package.findall(".//{*}itemref")):
            page = archive.read(posixpath.normpath(posixpath.join(posixpath.dirname(path), name)))
            # A reader sees no title, and to an HTML parser XHTML's <script/> would never end.
            yield from html_blocks(
                re.sub(rb"<(title|script|style)\b[^<>]*/>|<title>[^<]*</title>", b"", page)
            )
