"""What a passage's layout says of its words: headings, `Label: value` fields, and the cells of a table's rows.

A document's cells and fields come as blocks. The rest is told from the text, in which a blank line parts paragraphs
and a line of typed fields is `Name: Ada; Age: 36`.
A name that prose defines, as in `Ada Roe ("Tenant")`, is a value too, and the term is its label.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from enum import IntEnum

import numpy as np

from entityrank.documents.blocks import Block
from entityrank.text.arrays import Ints, Tokens

SECTION_MARK = "» "  # opens a line that says where the following text stands in its document
DEFINED_TERM = re.compile(r"\([^()\"“]{0,40}[\"“](?P<term>[A-Z][\w ]{1,24})[\"”]")  # (the "Buyer"

_PARAGRAPH = re.compile(r"\S(?:.|\n(?!\s*\n))*")
_LABEL = re.compile(r"(?:[^:.?!]|[:.](?=\S)|(?<![a-z]{4})\.){1,120}?: +(?=\S)")
_HEADING = re.compile(r".{0,100}[^.?!,;\"”]\s*")
_DEFINITION = re.compile(  # Acme, Inc., a Delaware corporation (the "Buyer")
    r"\b(?P<name>[A-Z][\w&.'’-]{0,30}(?:,? [A-Z\d&][\w&.'’-]{0,30}){0,8})"
    r"(?:,? (?:an?|of|whose|with|having|located|residing) [^()]{1,150}?)?"
    rf",? {DEFINED_TERM.pattern}"
)
_LONGEST_ROW_LABEL = 150


class Role(IntEnum):
    PROSE = 0
    LABEL = 1
    VALUE = 2
    ROW_LABEL = 3
    HEADING = 4  # or any short line that is no sentence
    SECTION = 5


class Structure:
    """The passage in parts: runs of tokens with one role. Part `p` starts at token `starts[p]`.

    For each part, `label`, `key` (what names its row), `heading` and `section` are other parts, or -1.
    `column` counts the fields before it in its paragraph.
    """

    def __init__(self, text: str, tokens: Tokens, blocks: Sequence[Block] = ()) -> None:
        cells = [block for block in blocks if block.kind in ("cell", "field")]
        starts, found = [cell.start for cell in cells], []
        for number, paragraph in enumerate(_PARAGRAPH.finditer(text)):
            row = cells[bisect_left(starts, paragraph.start()) : bisect_left(starts, paragraph.end())]
            own = _row_parts(paragraph, row) if row else _parts(paragraph[0])
            found += [(paragraph.start() + offset, role, number, column) for offset, role, column in own]
        offsets, roles, paragraphs, columns = np.array(found).T
        self.starts, kept = np.unique(tokens["end"].searchsorted(offsets, "right"), return_index=True)
        self.role, self.column = roles[kept], columns[kept]
        _, openers, self.paragraph = np.unique(paragraphs[kept], return_index=True, return_inverse=True)
        self.paragraph_starts = self.starts[openers]
        self.part_at = self.starts.searchsorted(np.arange(len(tokens)), "right") - 1
        parts, first = np.arange(len(kept)), openers[self.paragraph]
        self.label = np.where(
            (self.role == Role.VALUE) & (np.roll(self.role, 1) == Role.LABEL), parts - 1, -1
        )
        defined = (self.role == Role.VALUE) & (np.roll(self.role, -1) == Role.PROSE)
        defined &= np.roll(self.paragraph, -2) == self.paragraph
        self.label[defined] = np.roll(parts, -2)[defined]
        self.key = np.where(self.column > 0, first + (self.role[first] == Role.LABEL), -1)
        self.section, heading = self._latest(Role.SECTION), self._latest(Role.HEADING)
        self.heading = np.where(heading > self.section, heading, -1)

    def _latest(self, role: Role) -> Ints:
        places = np.where(self.role == role, np.arange(len(self.role)), -1)
        return np.append(-1, np.maximum.accumulate(places)[:-1])


def _row_parts(paragraph: re.Match[str], cells: Sequence[Block]) -> Iterator[tuple[int, Role, int]]:
    """Each part's offset, role and column. In a table without headers, the first cell is the label of the second."""
    text, first = paragraph[0], cells[0]
    if not first.label and len(first.text) > _LONGEST_ROW_LABEL:
        yield from ((offset, role, 0) for offset, role in _prose_roles(text).items())
        return
    is_pair = len(cells) > 1 and cells[1].position == 1 and not (first.label or cells[1].label)
    if is_pair:
        yield 0, Role.LABEL, 0
    for column, cell in enumerate(cells[is_pair:]):
        start = cell.start - paragraph.start()
        if cell.label and text.endswith(f"{cell.label}: ", 0, start):
            yield start - len(f"{cell.label}: "), Role.LABEL, column
        elif (column or not is_pair) and (own := _LABEL.match(cell.text)):
            yield start, Role.LABEL, column
            start += own.end()
        elif not (column or is_pair):
            yield 0, Role.ROW_LABEL if len(cells) > 1 else Role.HEADING, 0
            continue
        yield start, Role.VALUE, column


def _parts(paragraph: str) -> Iterator[tuple[int, Role, int]]:
    """Each part's offset, role and column.

    >>> [(offset, role.name) for offset, role, _ in _parts("Sales; 2020: $5; 2021: $7")]
    [(0, 'ROW_LABEL'), (7, 'LABEL'), (13, 'VALUE'), (17, 'LABEL'), (23, 'VALUE')]
    """
    cells = paragraph.split("; ")
    labels = [_LABEL.match(cell) for cell in cells]
    if paragraph.startswith(SECTION_MARK):
        yield 0, Role.SECTION, 0
    elif not labels[0] and (len(cells[0]) > _LONGEST_ROW_LABEL or not any(labels[:2])):
        roles = {0: Role.HEADING} if _HEADING.fullmatch(paragraph) else _prose_roles(paragraph)
        yield from ((offset, role, 0) for offset, role in roles.items())
    else:
        offset = 0
        for column, (cell, label) in enumerate(zip(cells, labels, strict=True)):
            if label:
                yield offset, Role.LABEL, column
            yield (
                offset + (label.end() if label else 0),
                Role.VALUE if label or column else Role.ROW_LABEL,
                column,
            )
            offset += len(cell) + len("; ")


def _prose_roles(paragraph: str) -> dict[int, Role]:
    """Roles by offset. A definition makes four parts: the name, what leads to the term, the term, and the rest."""
    roles = {0: Role.PROSE}
    for definition in _DEFINITION.finditer(paragraph) if "(" in paragraph else ():
        roles[definition.start("name")] = Role.VALUE
        roles |= dict.fromkeys([definition.end("name"), *definition.span("term")], Role.PROSE)
    return roles
