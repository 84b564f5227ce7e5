"""A sheet as each format's reader gives it, and what those readers share."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import IO, Any, NamedTuple

from entityrank._runtime import limits
from entityrank.documents.grid import Cell, Row
from entityrank.documents.raised import joined
from entityrank.documents.spreadsheets.number_formats import NumberFormat, number_format

UNCALCULATED = Cell("")  # a formula that was saved without its value
MOST_COLUMNS = 16_384
_LINE_BREAK = re.compile(r"\r\n?|[\v\f]")
_SPACES = re.compile("  +")
_CHUNK_BYTES = 1 << 16


class SheetRow(NamedTuple):
    """The filled cells by column. Rows and columns count from 1. A row that a filter hides is not `is_hidden`."""

    number: int
    cells: Row
    is_hidden: bool = False


@dataclass
class Sheet:
    """`rows` can be read once, before the next sheet. A reader may fill in the rest as it goes through them."""

    name: str
    is_hidden: bool
    rows: Iterable[SheetRow] = ()
    hidden_columns: set[int] = field(default_factory=set)
    spans: dict[tuple[int, int], tuple[int, int]] = field(
        default_factory=dict
    )  # height, width by row, column
    text_boxes: list[tuple[int, int, str]] = field(
        default_factory=list
    )  # with their row and column, or zeros


class CellFont(NamedTuple):
    is_bold: bool = False
    is_struck: bool = False
    rise: int = 0


RichText = list[tuple[str, CellFont | None]]  # without a font, a piece has its cell's


class CellStyle(NamedTuple):
    format: NumberFormat = number_format("General")
    font: CellFont = CellFont()

    def cell(self, value: float | str | RichText) -> Cell | None:
        """The cell as it is seen, if anything of it is."""
        if isinstance(value, list):
            text = self.format.text(seen_text((text, font or self.font) for text, font in value))
        elif self.font.is_struck:
            return None
        elif isinstance(value, str):
            text = self.format.text(
                value.strip() if value.isprintable() else _LINE_BREAK.sub("\n", value).strip()
            )
        else:
            text = self.format.number(value)
        return Cell(text, False, self.font.is_bold) if text else None


def seen_text(pieces: Iterable[tuple[str, CellFont]]) -> str:
    """Without what is struck out and without footnote marks."""
    seen = [(" " * (" " in text) if font.is_struck else text, font.rise) for text, font in pieces]
    text = seen[0][0] if len(seen) == 1 else joined(seen)
    return _SPACES.sub(" ", _LINE_BREAK.sub("\n", text)).strip()


def streamed(stream: IO[bytes], *tags: str, starts: bool = False) -> Iterator[tuple[str, Any]]:
    """The `end` of each element with one of these names, and its `start` if asked. Use `discard` on each."""
    from lxml.etree import XMLPullParser

    events, since = ("start", "end") if starts else ("end",), 0
    parser = XMLPullParser(
        events, tag=[f"{{*}}{tag}" for tag in tags], resolve_entities=False, remove_comments=True
    )
    while chunk := stream.read(_CHUNK_BYTES):
        limits.check_count(
            since, limits.MOST_RECORD_CHARACTERS, "a row", "bytes of markup or more", "split it up"
        )
        since += len(chunk)
        parser.feed(chunk)
        for event in parser.read_events():
            since = 0
            yield event
    parser.close()


def discard(element: Any) -> None:
    """Free an element that has been read, and those before it."""
    element.clear()
    while element.getprevious() is not None:
        del element.getparent()[0]
