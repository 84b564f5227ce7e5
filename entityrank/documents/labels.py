"""Labels and values that stand side by side or one above the other, as at the top of an invoice."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from entityrank.documents.blocks import IN_TABLE, Block
from entityrank.documents.forms import BOXES
from entityrank.documents.grid import YEAR, Cell, cell_block, is_amount
from entityrank.documents.wrapping import stops_mid_sentence

MOST_FORM_LINES = 40
_WIDEST_FORM, _LONGEST_LABEL = 16, 50  # in cells, and in characters
_WORDS = r"[^\W\d][^\d:;?!@]*"
_LABEL = re.compile(rf"{_WORDS}(?:\(?\d[\d.]* ?%\)?)?:?")  # VAT 20%
_OWN_LABEL = re.compile(rf"({_WORDS}?)(?:: |:?\n)\s*(?=\S)")
_USUAL_LABEL = re.compile(
    r"(?:#|\b(?:no|nr|n°|number|id|code|ref|reference|date|dated|due|period|terms|name|e-?mail|phone|tel|fax|address"
    r"|(?:sub-?)?total|amount|balance|tax|vat|currency|account|order|customer|client|method|(?:bill|ship|sold) to|by)"
    r"\.?(?: ?\(.*\)| [\d.]+ ?%)?|^(?:date|total|amount) \D+)$",
    re.IGNORECASE,
)
_TAKES_AN_ADDRESS = re.compile(
    r"(?:\w to|address):?$|^(?:to|from|supplier|vendor|seller|buyer|customer|client):$", re.IGNORECASE
)
_DIGIT = re.compile(r"\d")


class Spot(NamedTuple):
    """A cell and where it stands. `depth` grows downwards, and what is within `reach` of it is directly below."""

    cell: Cell
    left: float
    right: float
    depth: float
    reach: float
    is_entry: bool = False  # typed into a form, so certainly a value


def is_label(cell: Cell) -> bool:
    """By its colon, or by a word that the labels of forms end with."""
    return _could_be_label(cell) and (cell.text.endswith(":") or bool(_USUAL_LABEL.search(cell.text)))


def field_block(label: str, value: Cell, **place: int) -> Block:
    return cell_block(value, kind="field", row=" ".join(label.split()).rstrip(": "), **place)


def form_of(lines: Sequence[Sequence[Spot]]) -> "Form | None":
    """The form that the lines make, or those above a table do. None if they are a table, or have too few labels.

    >>> rows = [["Acme Ltd", "Account No.", "77"], ["Leeds", "Invoice No.", "41"]]
    >>> lines = [[Spot(Cell(t), x, x + 1, y, 1) for x, t in enumerate(row)] for y, row in enumerate(rows)]
    >>> [(block.label, block.text) for block in form_of(lines).blocks()]
    [('', 'Acme Ltd'), ('', 'Leeds'), ('Account No.', '77'), ('Invoice No.', '41')]
    """
    if any(len(line) > _WIDEST_FORM for line in lines[:MOST_FORM_LINES]):
        return None
    ends = [end for end in range(2, min(len(lines), MOST_FORM_LINES)) if _opens_a_table(lines, end)]
    if len(lines) <= MOST_FORM_LINES and (form := Form(lines)).is_sound():
        return form
    forms = (Form(lines[:end]) for end in ends[:2])
    return next((form for form in forms if form.is_sound() and not form.is_one_row()), None)


def _opens_a_table(lines: Sequence[Sequence[Spot]], number: int) -> bool:
    """Whether the line is of headers alone, in bold or after a space."""
    first, second, third = (line[0].depth if line else 0 for line in lines[number - 2 : number + 1])
    cells = [spot.cell for spot in lines[number]]
    stands_out = third - second > 1.3 * (second - first) or all(
        cell.is_bold or cell.is_header for cell in cells
    )
    return len(cells) > 2 and stands_out and all(map(_could_be_label, cells))


def _could_be_label(cell: Cell) -> bool:
    text = cell.text
    return len(text) <= _LONGEST_LABEL and text.count(" ") < 6 and bool(_LABEL.fullmatch(text))


def _own_label(cell: Cell) -> re.Match[str] | None:
    """That of a cell which holds both label and value."""
    found = _OWN_LABEL.match(cell.text, 0, _LONGEST_LABEL)
    return found if found and (":" in found[0] or is_label(Cell(found[1]))) and not is_label(cell) else None


def _overlap(one: Spot, other: Spot) -> bool:
    return one.left < other.right and other.left < one.right


class Form:
    """Labels with their values. Plain labels choose first, and other words are labels only in line with those."""

    def __init__(self, lines: Sequence[Sequence[Spot]]) -> None:
        self.lines, self._spots = lines, [spot for line in lines for spot in line]
        self._right = {spot: after for line in lines for spot, after in pairwise(line)}
        self._below = {
            spot: under
            for number, line in enumerate(lines)
            for spot in line
            if (under := _first_below(spot, lines[number + 1 : number + 4]))
        }
        self._whole = {
            spot: own for spot in self._spots if not spot.is_entry and (own := _own_label(spot.cell))
        }
        self._values, self._taken = dict[Spot, list[Spot]](), set[Spot]()
        self._labels = {spot for spot in self._spots if not spot.is_entry and is_label(spot.cell)}
        self._pair_entries()
        for label in self._spots:
            if label in self._labels:
                self._pair(label, self._likelier_value(label))
        self._plain = list(self._values)
        for spot in self._spots:
            right = self._right.get(spot)
            names_a_sum = right and is_amount(right.cell.text) and spot.cell.text[0].isalpha()
            if self._is_free(spot) and (_could_be_label(spot.cell) or names_a_sum):
                self._pair(spot, self._value_in_line(spot))
        for label, values in self._values.items():
            self._add_later_lines(values, bool(_TAKES_AN_ADDRESS.search(label.cell.text)))

    def is_sound(self) -> bool:
        pairs = [(label, values[0]) for label, values in self._values.items()]
        if any(value.is_entry for _, value in pairs):
            free = filter(self._is_free, self._spots)
            return not any(spot.is_entry or _is_year(spot) or is_amount(spot.cell.text) for spot in free)
        side_by_side = [spot for spot in self._whole if self._right.get(spot) in self._whole]
        colons = sum(label.cell.text.endswith(":") for label in self._plain)
        names = {label.cell.text for label, _ in pairs}
        if len(self._plain) + colons + 2 * len(side_by_side) < 2 or len(names) < len(pairs):
            return False
        if not side_by_side and all(spot.cell.is_header for spot in self.lines[0]) and len(self.lines) != 2:
            return False
        wide = [spot for line in self.lines if len(line) > 1 for spot in line]
        loose = list(filter(self._is_free, wide))
        has_loose_ends = 2 * len(loose) > len(wide) or any(is_amount(spot.cell.text) for spot in loose)
        return not (
            (has_loose_ends and colons < 2)
            or any(map(self._heads_values, self.lines[0]))
            or any(map(self._goes_on_as_a_table, self._values))
        )

    def is_one_row(self) -> bool:
        """Whether it is only a line of labels above a line of values, and so a table after all."""
        are_all_above = 2 * len(self._values) == len(self._spots) and not any(
            map(self._is_beside, self._values)
        )
        return are_all_above and len(self.lines) == 2

    def blocks(self) -> Iterator[Block]:
        """In reading order, but for text that stands beside the fields, such as an address, which comes first."""
        numbers = {
            spot: {"row_number": row, "column_number": column}
            for row, line in enumerate(self.lines, 1)
            for column, spot in enumerate(line, 1)
        }
        fields = [spot for spot in self._spots if spot in self._whole or self.is_paired(spot)]

        def is_among_fields(spot: Spot) -> bool:
            return any(
                _overlap(spot, each) and abs(spot.depth - each.depth) <= 1.5 * spot.reach for each in fields
            )

        for spot in sorted(self._spots, key=is_among_fields):
            if own := self._whole.get(spot):
                value = Cell(spot.cell.text[own.end() :], at=spot.cell.at, address=spot.cell.address)
                yield field_block(own[1], value, **numbers[spot])
            elif values := self._values.get(spot):
                value = Cell.stacked([each.cell for each in values])
                yield field_block(spot.cell.text, value, **numbers[values[0]])
            elif spot not in self._taken:
                yield cell_block(spot.cell, level=IN_TABLE)

    def _pair_entries(self) -> None:
        """Whatever is printed left of an entry, or else above it, is its label."""
        for neighbours in (self._right, self._below):
            for label, value in neighbours.items():
                if value.is_entry and not label.is_entry:
                    self._pair(label, value)

    def _likelier_value(self, label: Spot) -> Spot | None:
        def merit(value: Spot, other: Spot | None) -> int:
            has_figures = bool(_DIGIT.search(value.cell.text))
            is_plainer = (label.cell.is_bold or label.cell.is_header) > (
                value.cell.is_bold or value.cell.is_header
            )
            return has_figures + is_plainer + (other in self._labels)

        right, below = self._right.get(label), self._below.get(label)
        if not (right and self._is_free(right)):
            return below
        if not (below and self._is_free(below)):
            return right
        return below if merit(below, right) > merit(right, below) else right

    def _value_in_line(self, spot: Spot) -> Spot | None:
        """In a column of labels, the value is to the right. In a row of them, it is below."""
        right, below = self._right.get(spot), self._below.get(spot)
        for label in self._plain:
            if not self._is_beside(label) and label.depth == spot.depth:
                return below
            if (
                self._is_beside(label)
                and _overlap(label, spot)
                and right
                and _overlap(right, self._right[label])
            ):
                return right
        return None

    def _pair(self, label: Spot, value: Spot | None) -> None:
        if value and self._is_free(value) and not self.is_paired(label) and label not in self._whole:
            self._values[label] = [value]
            self._taken.add(value)

    def _add_later_lines(self, values: list[Spot], is_address: bool) -> None:
        while (below := self._below.get(values[-1])) and self._is_free(below):
            are_options = values[0].cell.text[0] in BOXES and below.cell.text[0] in BOXES
            if not (is_address or are_options or stops_mid_sentence(values[-1].cell.text, below.cell.text)):
                break
            values.append(below)
            self._taken.add(below)

    def _heads_values(self, spot: Spot) -> bool:
        """Whether it is a column's header: a year, or a label above a value that has another to its left."""
        below = self._below.get(spot)
        is_shared = spot in self._labels and any(
            self._right.get(each) is below for each in self._labels if below
        )
        is_shared = is_shared and below in self._taken and not spot.cell.text.endswith(":")
        return is_shared or (_is_year(spot) and len(self.lines) > 1)

    def _goes_on_as_a_table(self, label: Spot) -> bool:
        """Whether more values follow the label's own, along its row or down its column."""
        last = self._values[label][-1]
        following = (self._right if self._is_beside(label) else self._below).get(last)
        if not (following and self._is_free(following)):
            return False
        return not self._is_beside(label) or bool(
            _DIGIT.search(following.cell.text) and is_amount(last.cell.text)
        )

    def _is_beside(self, label: Spot) -> bool:
        return self._values[label][0] is self._right.get(label)

    def is_paired(self, spot: Spot) -> bool:
        return spot in self._values or spot in self._taken

    def _is_free(self, spot: Spot) -> bool:
        return not (self.is_paired(spot) or spot in self._labels or spot in self._whole)


def _first_below(spot: Spot, lines: Sequence[Sequence[Spot]]) -> Spot | None:
    near = (each for line in lines for each in line if each.depth - spot.depth <= spot.reach)
    return next((each for each in near if _overlap(each, spot)), None)


def _is_year(spot: Spot) -> bool:
    """Such as heads a column: `2023`, `FY2023` or `Q1 2023`."""
    return bool(YEAR.fullmatch(re.sub(r"^(?:FY|[QH]\d) ?", "", spot.cell.text)))
