"""Rich Text Format, whose groups in braces each keep their own look."""

import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import pairwise

from entityrank.documents.blocks import Block
from entityrank.documents.forms import box
from entityrank.documents.office.to_html import (
    PAGE_COUNT,
    Look,
    Paragraph,
    TableCell,
    body_html,
    margin_html,
    run_html,
    table_html,
)
from entityrank.documents.raised import LOWERED, RAISED
from entityrank.documents.web.html import html_blocks
from entityrank.errors import InputError

_TOKEN = re.compile(
    rb"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|\\([^'a-zA-Z])|([{}])|((?:[^\\{}]++|\\'[0-9a-fA-F]{2}|\\[\\{}])++)",
    re.DOTALL,
)
_ESCAPE = re.compile(rb"\\'(..)|\\(.)|[\r\n\0]", re.DOTALL)
_CHARACTERS = {
    **{"line": "\n", "tab": "\t", "emdash": "—", "endash": "–", "bullet": "•", "~": " ", "_": "-"},
    **{"lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”", "nestcell": "\t", "nestrow": "\n"},
    **{"mf": " ", "mden": "/", "msup": "^", "msub": "_"},  # in an equation
    **dict.fromkeys(("emspace", "enspace", "qmspace"), " "),
}
_PARAGRAPH_ENDS = ("par", "sect", "page", "\n", "\r")
_WITHDRAWING = {"v": "v", "strike": "strike", "striked": "striked", "deleted": "deleted", "mvfrom": "deleted"}
_RISES = {"super": RAISED, "up": RAISED, "sub": LOWERED, "dn": LOWERED, "nosupersub": 0}
_STORIES = {
    **{f"{kind}{pages}": kind for kind in ("header", "footer") for pages in ("", "l", "r", "f")},
    **{"footnote": "note", "shptxt": "box", "dptxbxtext": "box", "fldinst": "", "ffl": "", "fonttbl": ""},
}
_SKIPPED = {
    *("colortbl", "stylesheet", "info", "pict", "objdata", "annotation", "xe", "tc", "txe", "rxe", "sp"),
    *("listtable", "listoverridetable", "revtbl", "nonshppict", "nonesttables", "shprslt", "pn", "pntxta"),
    *("pntxtb", "ftnsep", "ftnsepc", "aftnsep", "aftnsepc", "filetbl", "template", "ud"),
}
_INSETS = (
    "listtext",
    "pntext",
    "nesttableprops",
)  # whose settings are not those of the paragraph around them
_ENTERED = {
    "shpinst",
    "do",
    "moMath",
    "moMathPara",
    "formfield",
    "nesttableprops",
    *_STORIES,
}  # though marked as safe to skip
_CODE_PAGES: dict[str | int, str] = {
    **{"mac": "mac_roman", "pc": "cp437", "pca": "cp850", 2: "latin-1", 77: "mac_roman", 128: "cp932"},
    **{129: "cp949", 134: "gb18030", 136: "cp950", 161: "cp1253", 162: "cp1254", 163: "cp1258"},
    **{177: "cp1255", 178: "cp1256", 186: "cp1257", 204: "cp1251", 222: "cp874", 238: "cp1250"},
}
_UNDECIDED = 25  # the result of a form's field that still has its default
_MOST_DEPTH = 1000


@dataclass
class _RowCell:
    right: int = 0
    continues: bool = False
    joins_left: bool = False


@dataclass
class _RtfStory:
    """A run of paragraphs: the body, a header, a note or a text box."""

    paragraphs: list[Paragraph] = field(default_factory=list)
    line: list[str] = field(default_factory=list)
    in_table: bool = False
    tag: str = "p"
    cell: list[Paragraph] = field(default_factory=list)
    cells: list[str] = field(default_factory=list)
    layout: list[_RowCell] = field(default_factory=lambda: [_RowCell()])
    left: int = 0
    rows: list[tuple[int, list[tuple[str, _RowCell]]]] = field(default_factory=list)

    def end_paragraph(self) -> None:
        paragraph, self.line = Paragraph("".join(self.line), self.tag), []
        if self.in_table:
            self.cell.append(paragraph)
        else:
            self.end_table()
            self.paragraphs.append(paragraph)

    def end_table(self) -> None:
        """A cell has no column of its own, only an edge, and spans the edges of other rows that it covers."""
        edges = sorted({edge for left, row in self.rows for edge in (left, *(each.right for _, each in row))})
        columns, made = {edge: number for number, edge in enumerate(edges)}, []
        for left, row in self.rows:
            start = columns[left]
            made.append([TableCell("", start)] * (start > 0))
            for html, cell in row:
                width, start = max(columns[cell.right] - start, 1), columns[cell.right]
                if cell.joins_left and made[-1]:
                    made[-1][-1].width += width
                else:
                    made[-1].append(TableCell(html, width, continues=cell.continues))
        self.paragraphs += (
            [table_html(made, [right - left for left, right in pairwise(edges)])] if made else []
        )
        self.rows = []

    def control(self, word: str, number: int) -> None:
        if word in _PARAGRAPH_ENDS:
            self.end_paragraph()
        elif word == "pard":
            self.in_table, self.tag = False, "p"
        elif word == "outlinelevel" and 0 <= number < 6:
            self.tag = f"h{number + 1}"
        elif word == "intbl":
            self.in_table = True
        elif word == "trowd":
            self.layout, self.left = [_RowCell()], 0
        elif word == "trleft":
            self.left = number
        elif word in ("clvmrg", "clmrg"):
            self.layout[-1].continues |= word == "clvmrg"
            self.layout[-1].joins_left |= word == "clmrg"
        elif word == "cellx":
            self.layout[-1].right = number
            self.layout.append(_RowCell())
        elif word == "cell":
            self.cells.append(body_html([*self.cell, Paragraph("".join(self.line))]))
            self.line, self.cell = [], []
        elif word == "row":
            layout = self.layout[:-1] + [_RowCell(self.left) for _ in self.cells]
            self.rows.append((self.left, list(zip(self.cells, layout, strict=False))))
            self.cells = []

    def finished(self) -> list[Paragraph]:
        self.in_table = False
        self.end_paragraph()
        return [*self.paragraphs, *(Paragraph(each, "div") for each in self.cells), *self.cell]


@dataclass
class _RtfGroup:
    story: _RtfStory
    kind: str = "body"  # of its story; empty for one that is no text
    withdrawn: frozenset[str] = frozenset()
    is_bold: bool = False
    rise: int = 0
    font: int | None = None
    fallback: int = 1  # how many bytes follow a Unicode character, for programs that do not know it
    is_skipped: bool = False
    destination: str = ""


def rtf_blocks(content: bytes) -> Iterator[Block]:
    if not content.strip():
        return iter(())
    if not content.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"{\\rtf"):
        raise InputError("this is not RTF, whatever its name; give it its own suffix")
    with suppress(UnicodeDecodeError):  # RTF is ASCII, but scripts and templates write UTF-8 into it
        content = re.sub(
            r"[^\0-\x7f]", lambda each: rf"{{\u{ord(each[0])}}}", content.decode("utf-8-sig")
        ).encode()
    return html_blocks(_RtfFile().html(content))


class _RtfFile:
    def __init__(self) -> None:
        self._groups = [_RtfGroup(_RtfStory())]
        self._code_page, self._usual_font, self._to_skip, self._is_optional = "cp1252", 0, 0, False
        self._code_pages, self._font_names = dict[int | None, str](), dict[int | None, str]()
        self._stories: dict[str, list[list[Paragraph]]] = {"header": [], "footer": [], "note": [], "box": []}
        self._unshown = {
            "headerf",
            "footerf",
            "headerl",
            "footerl",
        }  # until first or left pages are set apart
        self._form, self._entries, self._instruction = dict[str, int](), list[str](), ""

    def html(self, content: bytes) -> str:
        position = content.index(b"{")
        while token := _TOKEN.search(content, position):
            position, (word, digits, sign, brace, text) = token.end(), token.groups()
            if word == b"bin":
                position += max(int(digits or 0), 0)
            elif brace:
                self._open() if brace == b"{" else self._close()
                if len(self._groups) == 1:
                    break
            elif self._groups[-1].is_skipped:
                continue
            elif text or sign in (b"\\", b"{", b"}"):
                self._bytes(_ESCAPE.sub(_unescaped, token[0]))
            else:
                self._control((word or sign).decode("latin-1"), None if digits is None else int(digits))
        if len(self._groups) > 1 and not (len(self._groups) == 2 and content.rstrip().endswith(b"}")):
            raise InputError("the file is cut short, since a group is never closed; get a sound copy")
        body = self._groups[0].story.finished()
        body += [each for kind in ("box", "note") for story in self._stories[kind] for each in story]
        html = margin_html(self._stories["header"]) + body_html(body) + margin_html(self._stories["footer"])
        return html.encode("utf-16", "surrogatepass").decode("utf-16", "replace")

    def _open(self) -> None:
        if len(self._groups) > _MOST_DEPTH:
            raise InputError(f"its groups nest over the limit of {_MOST_DEPTH:,} deep; get a sound copy")
        self._groups.append(replace(self._groups[-1]))
        self._to_skip = 0

    def _close(self) -> None:
        closed, outer = self._groups.pop(), self._groups[-1]
        self._to_skip, self._is_optional = 0, False
        if (
            closed.story is not outer.story
            and closed.kind
            and not (outer.withdrawn and closed.kind == "note")
        ):
            self._stories[closed.kind].append(closed.story.finished())
        elif closed.destination == "field" != outer.destination and self._form:
            result = self._form.get("ffres", _UNDECIDED)
            result = self._form.get("ffdefres", 0) if result == _UNDECIDED else result
            kind, self._form = self._form.get("fftype"), {}
            self._text(box(result == 1) if kind == 1 else "".join(self._entries[result:][:1]))

    def _control(self, word: str, number: int | None) -> None:
        group, is_optional, self._is_optional = self._groups[-1], self._is_optional, word == "*"
        if word in ("titlepg", "facingp"):
            self._unshown -= {f"{kind}{'f' if word == 'titlepg' else 'l'}" for kind in ("header", "footer")}
        elif (
            word in _SKIPPED
            or word in self._unshown
            or word.endswith("Pr")
            or (is_optional and word not in _ENTERED)
        ):
            group.is_skipped = True
        elif word in _STORIES:
            group.story, group.kind, group.destination = _RtfStory(), _STORIES[word], word
            self._entries += [""] * (word == "ffl")
        elif word in ("field", "fldrslt", *_INSETS):
            group.destination = word
            self._field(word, group)
        elif word.startswith("ff"):
            self._form[word] = number or 0
        elif word == "u" and number is not None:
            self._text(chr(number if 0 <= number <= sys.maxunicode else number % 0x10000))
            self._to_skip = group.fallback
        elif word in _CHARACTERS or word == "chpgn":
            self._text(_CHARACTERS.get(word, PAGE_COUNT * (group.kind in ("header", "footer"))))
        elif not self._set_look(group, word, number) and not self._set_encoding(group, word, number or 0):
            is_lost = word in _PARAGRAPH_ENDS and "deleted" in group.withdrawn
            if not is_lost and group.destination not in _INSETS:
                group.story.control(word, number or 0)

    def _field(self, word: str, group: _RtfGroup) -> None:
        name = "".join(self._instruction.upper().split()[:1])
        if word == "field":
            self._instruction, self._form, self._entries = "", {}, []
        elif word == "fldrslt" and name in ("PAGE", "NUMPAGES") and group.kind in ("header", "footer"):
            self._text(PAGE_COUNT)
            group.is_skipped = True
        elif word == "fldrslt":
            group.is_skipped = self._form.get("fftype", 0) > 0

    @staticmethod
    def _set_look(group: _RtfGroup, word: str, number: int | None) -> bool:
        if cause := _WITHDRAWING.get(word):
            group.withdrawn = group.withdrawn - {cause} if number == 0 else group.withdrawn | {cause}
        elif word in _RISES:
            group.rise = 0 if number == 0 else _RISES[word]
        elif word == "b":
            group.is_bold = number != 0
        elif word == "plain":
            group.withdrawn, group.is_bold, group.rise, group.font = frozenset(), False, 0, None
        else:
            return False
        return True

    def _set_encoding(self, group: _RtfGroup, word: str, number: int) -> bool:
        if word == "f":
            group.font = number
        elif word == "deff":
            self._usual_font = number
        elif word == "uc":
            group.fallback = number
        elif word == "fcharset" and number in _CODE_PAGES:
            self._code_pages[group.font] = _CODE_PAGES[number]
        elif word == "ansicpg" or word in _CODE_PAGES:
            self._code_page = _CODE_PAGES.get(word) or {10000: "mac_roman", 0: "cp1252"}.get(
                number, f"cp{number}"
            )
        else:
            return False
        return True

    def _font(self) -> int:
        return self._usual_font if self._groups[-1].font is None else self._groups[-1].font

    def _bytes(self, content: bytes) -> None:
        content, self._to_skip = content[self._to_skip :], max(self._to_skip - len(content), 0)
        try:
            self._text(content.decode(self._code_pages.get(self._font(), self._code_page), "replace"))
        except LookupError:
            self._text(content.decode("cp1252", "replace"))

    def _text(self, text: str) -> None:
        group = self._groups[-1]
        if group.destination in _INSETS:
            text = re.sub("[\uf000-\uf0ff]", "•", text)  # in a font of signs
        if group.kind:
            look = Look(
                bool(group.withdrawn), group.is_bold, group.rise, self._font_names.get(self._font(), "")
            )
            group.story.line.append(run_html(text, look))
        elif group.destination == "fonttbl" and text.strip("; "):
            self._font_names[group.font] = text.strip("; ")
        elif group.destination == "ffl" and self._entries:
            self._entries[-1] += text
        elif len(self._instruction) < 100:
            self._instruction += text


def _unescaped(escape: re.Match[bytes]) -> bytes:
    return bytes([int(escape[1], 16)]) if escape[1] else escape[2] or b""
