"""Passages as the ranker reads them, and the way back from there to the document."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import accumulate

from entityrank.data.example import Example, guess_language
from entityrank.documents.blocks import PAGE_BREAK, Block
from entityrank.documents.plain import plain_content
from entityrank.documents.wrapping import BROKEN_WORD, HAN_BREAK, PAGE_NUMBER, word_mender
from entityrank.qa.index.passages import DocumentPassage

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

    >>> layout = Layout(DocumentPassage("  Minutes\\n- Ada calls the\\n  bank\\n- Bo pays"))
    >>> layout.text
    'Minutes\\n\\n- Ada calls the bank\\n\\n- Bo pays'
    >>> layout.original(25), layout.place(25).line, layout.place(25).kind
    (28, 3, 'item')
    """

    def __init__(self, passage: DocumentPassage) -> None:
        self.passage = passage
        self._pieces: list[str] = []
        # Where each piece starts, in `text` and in the passage's own, and where the last ends.
        self._starts, self._origins = [0], [0]
        self._sources = [
            each._replace(start=each.start - passage.start, end=each.end - passage.start)
            for each in passage.blocks
        ] or self._unmarked_blocks()
        self.blocks = tuple(map(self._write, self._sources))
        self.text = "".join(self._pieces) or passage.text

    def original(self, offset: int, is_end: bool = False) -> int:
        """The offset in the passage's own text."""
        edge = bisect_left(self._starts, offset) if is_end else bisect_right(self._starts, offset) - 1
        edge = min(edge, len(self._starts) - 1)
        return self._origins[edge] + offset - self._starts[edge]

    def place(self, offset: int) -> Block:
        """A block whose page, line and so on are those of this offset."""
        at = self.original(offset)
        after = bisect_right(self._sources, at, key=lambda block: block.end)
        block = self._sources[after] if after < len(self._sources) else Block("")
        return next(block.parts([at, at]))

    def _unmarked_blocks(self) -> list[Block]:
        """Those of a passage that came without, as from an index of version 1."""
        text, start, page = self.passage.text, self.passage.start, self.passage.page
        turns = [found.start() for found in re.finditer(PAGE_BREAK, text)]
        return [
            each._replace(
                line=0 if start or page else each.line, page=page and page + bisect_left(turns, each.start)
            )
            for each in plain_content(text).blocks
        ]

    def _write(self, block: Block) -> Block:
        lead = (
            self.passage.text[self._origins[-1] : block.start] if block.kind in ("cell", "field") else "\n\n"
        )
        self._add(lead if self._starts[-1] else lead.lstrip("\n;: "), block.start)
        start, first, done = self._starts[-1], len(self._pieces), 0
        text = _PAGE_END.sub(lambda found: " " * len(found[0]), block.text)  # and quote marks
        for found in _UNTIDY.finditer(text):
            self._add(text[done : found.start()], block.start + found.start())
            if found[2]:  # each half keeps its own offsets
                self._add(found[1], block.start + found.end(1))
                self._add(self._mended(found)[len(found[1]) : -len(found[3])], block.start + found.start(3))
                done = found.start(3)
            else:
                composed = unicodedata.normalize("NFC", found[0].replace("\xad", "").strip())
                self._add(" " if found["space"] else composed, block.start + (done := found.end()))
        self._add(text[done:], block.end)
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


class Joined:
    """Passages read as one `text`, each after its lead, so that their sentences compete with each other."""

    def __init__(self, layouts: Sequence[Layout], leads: Sequence[str] = ("",)) -> None:
        pieces = [lead + layout.text for lead, layout in zip(leads, layouts, strict=True)]
        self.text, self._layouts = "\n\n".join(pieces), layouts
        ends = accumulate(len(piece) + len("\n\n") for piece in pieces)
        self._starts = [end - len("\n\n") - len(each.text) for end, each in zip(ends, layouts, strict=True)]

    def example(self, question: str) -> Example:
        """The question about this text, with its blocks."""
        blocks = tuple(
            block._replace(start=shift + block.start, end=shift + block.end)
            for layout, shift in zip(self._layouts, self._starts, strict=True)
            for block in layout.blocks
        )
        return Example(self.text, question, language=guess_language(question), blocks=blocks)

    def source(self, offset: int) -> tuple[Layout, int]:
        """The layout that holds this offset, and where its text starts."""
        number = max(bisect_right(self._starts, offset) - 1, 0)
        return self._layouts[number], self._starts[number]
