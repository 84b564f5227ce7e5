"""A text's lines as they stand on the page, and what is beside, above and below a value."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from entityrank.documents.blocks import Block, Box

Span = tuple[int, int]
_FARTHEST = 4  # in heights of a line, above or below


class PlacedLine(NamedTuple):
    """One line of a block, with its span in the text, and its box in a PDF."""

    start: int
    end: int
    block: Block
    box: Box | None


class PageLines(Sequence[PlacedLine]):
    """The lines of a text's blocks, in reading order. Each method takes an offset and gives a span, or None.

    >>> from entityrank.documents.plain import plain_content
    >>> text, blocks = plain_content("RECEIPT\\nTotal   4.50")
    >>> lines = PageLines(text, blocks)
    >>> text[slice(*lines.left_of(16))], text[slice(*lines.above(16))]
    ('Total', 'RECEIPT')
    """

    def __init__(self, text: str, blocks: Sequence[Block]) -> None:
        self._text, self._lines = text, list[PlacedLine]()
        self._pages = defaultdict[int, list[PlacedLine]](list)
        for block in blocks:
            for number, (start, end) in enumerate(pairwise([*block.line_starts, len(block.text)])):
                box = block.boxes[number] if number < len(block.boxes) else None
                end = start + len(block.text[start:end].rstrip())
                self._lines.append(line := PlacedLine(block.start + start, block.start + end, block, box))
                if box:
                    self._pages[box.page].append(line)
        self._starts = [line.start for line in self._lines]

    def __len__(self) -> int:
        return len(self._lines)

    def __getitem__(self, number: int) -> PlacedLine:  # type: ignore[override]
        return self._lines[number]

    def number_at(self, offset: int) -> int:
        """The line that holds the offset, or else the last before it."""
        return max(bisect_right(self._starts, offset) - 1, 0)

    def left_of(self, offset: int) -> Span | None:
        """The words before it on its line. If it opens the line: a field's label, or the cell or box to the left."""
        number = self.number_at(offset)
        line = self[number]
        if before := self._text[line.start : offset].rstrip():
            return line.start, line.start + len(before)
        if line.block.kind == "field":
            return self._label(line.block)
        if line.block.position and not line.box:
            earlier = self[self.number_at(line.block.start - 1)].block
            return earlier.start, earlier.end
        return self._beside(line, -1)

    def right_of(self, end: int) -> Span | None:
        """The words after the end of a span on its line, or else the cell or box to the right."""
        line = self[self.number_at(end - 1)]
        if after := self._text[end : line.end].lstrip():
            return line.end - len(after), line.end
        later = self.number_at(line.block.end) + 1
        if not line.box and later < len(self) and self[later].block.position:
            return self[later].block.start, self[later].block.end
        return self._beside(line, 1)

    def above(self, offset: int) -> Span | None:
        """The line above. For the first line of a cell, that is its column's headers, if it has any."""
        number = self.number_at(offset)
        block = self[number].block
        headers = block.column and self[number].start == block.start and self._label(block)
        return headers or self._stacked(number, -1)

    def below(self, offset: int) -> Span | None:
        """The line below. For the last line of a cell, that is in the next row."""
        return self._stacked(self.number_at(offset), 1)

    def _label(self, block: Block) -> Span | None:
        end = block.start - len(": ")
        return (end - len(block.label), end) if self._text.endswith(block.label, 0, max(end, 0)) else None

    def _beside(self, line: PlacedLine, step: int) -> Span | None:
        if not (own := line.box):
            return None
        level = [
            (step * (box.left - own.left), each[:2])
            for each in self._pages[own.page]
            if (box := each.box) and box.top < (own.top + own.bottom) / 2 < box.bottom
        ]
        return min((each for each in level if each[0] > 0), default=(0, None))[1]

    def _stacked(self, number: int, step: int) -> Span | None:
        line = self[number]
        if own := line.box:
            height = own.bottom - own.top
            in_line = [
                (step * (box.top - own.top), each[:2])
                for each in self._pages[own.page]
                if (box := each.box) and box.left < own.right and own.left < box.right
            ]
            near = (each for each in in_line if height / 2 < each[0] <= _FARTHEST * height)
            return min(near, default=(0, None))[1]
        for other in map(self.__getitem__, range(number + step, len(self) if step > 0 else -1, step)):
            rows_apart = abs(other.block.row_number - line.block.row_number)
            if not (line.block.row_number and other.block.row_number) or rows_apart > 1:
                return other.start, other.end
            if other.block.column_number == line.block.column_number:
                return other.start, other.end
        return None
