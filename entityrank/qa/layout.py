"""A passage as the ranker reads it, and the way back from there to the document."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from functools import cached_property

from entityrank.documents.blocks import PAGE_BREAK, Block, written_out
from entityrank.documents.plain import plain_content
from entityrank.documents.wrapping import BROKEN_WORD, HAN_BREAK, PAGE_NUMBER, word_mender
from entityrank.qa.passages import Excerpt, Passage

_PAGE_END = re.compile(
    rf"(?<=\n\n)[ \t]*+{PAGE_NUMBER}(?=[ \t]*+\n\s*?\n|\s*+<PAGE>)|<PAGE>.*|(?<=\n)[ \t]*+>[> ]*"
)
# All that is not read as it stands: a broken word, white space, and loose accents or soft hyphens.
_UNTIDY = re.compile(
    rf"{BROKEN_WORD.pattern}|{HAN_BREAK.pattern}|(?P<space>\s\s+|[^\S ])"
    r"|\w?[\xad\u0300-\u036f\u1160-\u11ff\u3099\u309a]+"
)


class Layout:
    """`text` has each paragraph or row of a table on one line, with a blank line between. `blocks` are in it.

    >>> layout = Layout.of_text("  Minutes\\n- Ada calls the\\n  bank\\n- Bo pays")
    >>> layout.text
    'Minutes\\n\\n- Ada calls the bank\\n\\n- Bo pays'
    >>> layout.original(25), layout.place(25).line, layout.block_at(25).kind
    (28, 3, 'item')
    """

    def __init__(self, passage: Passage) -> None:
        self.passage = passage
        self._pieces: list[str] = []
        # Where each piece starts, in `text` and in the passage's own, and where the last ends.
        self._starts, self._origins = [0], [0]
        self._sources = [
            each._replace(start=each.start - passage.start, end=each.end - passage.start)
            for each in getattr(passage, "blocks", ())
        ] or self._unmarked_blocks()
        self.blocks = tuple(map(self._write, self._sources))
        self.text = "".join(self._pieces) or passage.text

    @classmethod
    def of_text(cls, text: str) -> "Layout":
        return cls(Passage(text, "", "", 0, 0))

    @classmethod
    def of_blocks(cls, blocks: Iterable[Block]) -> "Layout":
        text, placed = written_out(blocks)
        return cls(Excerpt.of((text, "", "", 0, 0), placed))

    def block_at(self, offset: int) -> Block | None:
        """None for the labels and separators between blocks."""
        number = bisect_right(self.blocks, offset, key=lambda block: block.end)
        return next((block for block in self.blocks[number : number + 1] if block.start <= offset), None)

    def original(self, offset: int, is_end: bool = False) -> int:
        """The offset in the passage's own text."""
        edge = bisect_left(self._starts, offset) if is_end else bisect_right(self._starts, offset) - 1
        edge = min(edge, len(self._starts) - 1)
        return self._origins[edge] + offset - self._starts[edge]

    def place(self, offset: int) -> Block:
        """A block whose page, line and so on are those of this offset."""
        at = self.original(offset)
        block = next((each for each in self._sources if at < each.end), Block(""))
        return next(block.parts([at, at]))

    def _unmarked_blocks(self) -> list[Block]:
        """Those of a passage that came without, as from an index of version 1."""
        text, _, _, start, page = self.passage[:5]
        return [
            each._replace(
                line=0 if start or page else each.line,
                page=page and page + text.count(PAGE_BREAK, 0, each.start),
            )
            for each in plain_content(text).blocks
        ]

    def _write(self, block: Block) -> Block:
        text = self.passage.text
        lead = text[self._origins[-1] : block.start] if block.kind in ("cell", "field") else "\n\n"
        self._add(lead if self._starts[-1] else lead.lstrip("\n;: "), block.start)
        start, first = self._starts[-1], len(self._pieces)
        blanked = _PAGE_END.sub(
            lambda found: " " * len(found[0]), text[block.start : block.end]
        )  # and quote marks
        text = text[: block.start] + blanked
        for found in _UNTIDY.finditer(text, block.start, block.end):
            self._add(text[self._origins[-1] : found.start()], found.start())
            if found[2]:  # each half keeps its own offsets
                self._add(found[1], found.end(1))
                self._add(self._mended(found)[len(found[1]) : -len(found[3])], found.start(3))
            else:
                self._add(
                    " "
                    if found["space"]
                    else unicodedata.normalize("NFC", found[0].replace("\xad", "").strip()),
                    found.end(),
                )
        self._add(text[self._origins[-1] : block.end], block.end)
        breaks = tuple(self._tidied(block.start + each) - start for each in block.line_starts[1:])
        text = "".join(self._pieces[first:])
        return block._replace(text=text, start=start, end=self._starts[-1], breaks=breaks)

    def _tidied(self, origin: int) -> int:
        """The offset in `text`."""
        edge = bisect_right(self._origins, origin) - 1
        return min([self._starts[edge] + origin - self._origins[edge], *self._starts[edge + 1 : edge + 2]])

    def _add(self, piece: str, origin_end: int) -> None:
        self._pieces.append(piece)
        self._starts.append(self._starts[-1] + len(piece))
        self._origins.append(origin_end)

    @cached_property
    def _mended(self) -> Callable[[re.Match[str]], str]:
        return word_mender(self.passage.text)
