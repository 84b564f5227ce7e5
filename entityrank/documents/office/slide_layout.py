"""The order in which a person reads a slide's boxes, and which of them belong together."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from entityrank.documents.blocks import Block
from entityrank.documents.grid import Cell, is_amount
from entityrank.documents.tables import table_blocks

_ACROSS, _DOWN = 0, 1
_MARGIN = 0.15  # the share of a box at each side that may overlap another, since text seldom fills it
_MOST_LABEL_WORDS = 6
_MOST_BOXES = 300  # more are a drawing or a map, and are read from top to bottom


class Shape(NamedTuple):
    corner: tuple[int, int]
    size: tuple[int, int]
    blocks: list[Block]

    def span(self, axis: int) -> tuple[float, float]:
        start, size = self.corner[axis], self.size[axis]
        return start + _MARGIN * size, start + (1 - _MARGIN) * size

    @property
    def text(self) -> str:
        return "\n".join(block.text for block in self.blocks)

    @property
    def is_label(self) -> bool:
        return len(self.blocks) == 1 and len(self.text.split()) <= _MOST_LABEL_WORDS and self.text[-1] != "."


def arranged(shapes: Sequence[Shape]) -> Iterator[Block]:
    """Boxes side by side are read a column at a time, unless each row is a label with its values."""
    bands: list[list[Shape]] = []
    for band in _parted(shapes, _DOWN) if len(shapes) <= _MOST_BOXES else []:
        count = len(_parted(bands[-1], _ACROSS)) if bands else 0
        if count > 1 and len(_parted(bands[-1] + band, _ACROSS)) >= max(count, len(_parted(band, _ACROSS))):
            bands[-1] += band
        else:
            bands.append(band)
    if len(bands) > 1:
        for band in bands:
            yield from arranged(band)
    elif not bands or len(columns := _parted(shapes, _ACROSS)) == 1:
        yield from (
            block for each in sorted(shapes, key=lambda each: each.corner[::-1]) for block in each.blocks
        )
    elif rows := _table_rows(shapes, columns):
        yield from table_blocks({column: Cell(each.text) for column, each in row.items()} for row in rows)
    else:
        for column in columns:
            yield from _column_blocks(sorted(column, key=lambda each: each.corner[_DOWN]))


def _parted(shapes: Sequence[Shape], axis: int) -> list[list[Shape]]:
    """The groups that clear gaps part them into."""
    groups, reach = list[list[Shape]](), float("-inf")
    for shape in sorted(shapes, key=lambda each: each.span(axis)):
        start, end = shape.span(axis)
        groups += [[]] if start > reach else []
        groups[-1].append(shape)
        reach = max(reach, end)
    return groups


def _table_rows(shapes: Sequence[Shape], columns: list[list[Shape]]) -> list[dict[int, Shape]]:
    """In a table a box is like the one below it. In a row of cards it is like the one beside it."""
    numbers = {id(each): number for number, column in enumerate(columns) for each in column}
    bands = (sorted(band, key=lambda each: each.corner) for band in _parted(shapes, _DOWN))
    rows = [{numbers[id(each)]: each for each in band} for band in bands]
    is_grid = sum(map(len, rows)) == len(shapes) and all(len(row) > 1 for row in rows)
    if (
        not is_grid
        or any(len(each.blocks) > 1 for each in shapes)
        or not all(each.is_label for each in columns[0])
    ):
        return []
    has_empty_corner = len(rows) > 1 and 0 not in rows[0]
    if has_empty_corner or all(row[min(row)].text[-1] == ":" != row[max(row)].text[-1] for row in rows):
        return rows
    beside = [pair for row in rows for pair in pairwise(row.values())]
    below = [(upper[n], lower[n]) for upper, lower in pairwise(rows) for n in upper if n in lower]
    if not below:
        return rows if len(shapes) == 2 and _difference(beside) and is_amount(rows[0][1].text) else []
    if _difference(beside) != _difference(below):
        return rows if _difference(beside) > _difference(below) else []
    return rows if len(rows) > len(columns) or _gap(beside, _ACROSS) < _gap(below, _DOWN) else []


def _difference(pairs: list[tuple[Shape, Shape]]) -> float:
    def traits(shape: Shape) -> tuple[bool, ...]:
        return (
            shape.is_label,
            is_amount(shape.text),
            bool(re.search(r"\d", shape.text)),
            shape.text[-1] == ":",
        )

    return sum(a != b for pair in pairs for a, b in zip(*map(traits, pair), strict=True)) / len(pairs)


def _gap(pairs: list[tuple[Shape, Shape]], axis: int) -> int:
    return min(second.corner[axis] - first.corner[axis] - first.size[axis] for first, second in pairs)


def _column_blocks(column: list[Shape]) -> Iterator[Block]:
    """A short box on top heads the others. A figure and a label, either way up, are a field."""
    head, *rest = column
    label, *figures = sorted(column, key=lambda each: is_amount(each.text))
    if len(figures) == 1 and is_amount(figures[0].text) and label.is_label and not is_amount(label.text):
        yield Block(figures[0].text, "field", row=label.text.rstrip(":"))
    elif rest and head.is_label:
        yield from head.blocks
        yield from (each._replace(headings=(head.text, *each.headings)) for each in arranged(rest))
    else:
        yield from arranged(column)
