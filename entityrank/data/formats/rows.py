"""Records with any fields, from CSV or JSON Lines, written out as text."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice, repeat

from entityrank._runtime.text_file import TextFile, composed
from entityrank.data.example import Document
from entityrank.data.formats import json_lines
from entityrank.documents.blocks import Block, written_out
from entityrank.documents.grid import is_amount
from entityrank.documents.plain import plain_blocks
from entityrank.documents.tables import COLUMN_NAME

_TEXT_FIELDS = ("text", "article", "story", "document", "body", "content", "passage", "context")
_DIGIT = re.compile(r"\d")
_LEAST_PROSE_WORDS = 12
_OPENING_ROWS = 12
_OPENING_CHARACTERS = 400  # of a line; the delimiter's detection is slow on long ones

Cells = Iterable[tuple[str, str]]


@dataclass(frozen=True, slots=True)
class Structured(Document):
    """A document whose `blocks` are known, with their spans in its text."""

    blocks: tuple[Block, ...] = ()


class Row(Structured):
    """One record of many in a file. Its `id` says which: `line 4`, or `id 17` if it has such a field."""

    __slots__ = ()


def is_csv(file: TextFile) -> bool:
    return file.suffix in (".csv", ".tsv")


def read_json_lines(file: TextFile) -> Iterator[Document]:
    return _rows(file, ((line, _flattened(record)) for line, record in json_lines.records(file)))


def read_csv(file: TextFile) -> Iterator[Document]:
    return _rows(file, _labelled_cells(file))


def _rows(file: TextFile, records: Iterable[tuple[int, Cells]]) -> Iterator[Document]:
    return filter(None, file.parse(((line, (line, cells)) for line, cells in records), lambda r: _row(*r)))


def _row(line: int, cells: Cells) -> Row | None:
    """The short fields make one sentence, with their names, and each long one follows as it is."""
    id, facts, prose = f"line {line}", list[Block](), list[Block]()
    for name, value in cells:
        name, value = composed(name).replace("_", " ").strip(), composed(value).strip()
        if name.lower() == "id" and value:
            id = f"id {value}"
        elif name.lower() in _TEXT_FIELDS or len(value.split(None, _LEAST_PROSE_WORDS)) > _LEAST_PROSE_WORDS:
            prose += plain_blocks(value)
        elif value:
            label = facts[0].text if facts else ""
            facts.append(Block(value, "cell", row=label, column=name, position=len(facts)))
    text, blocks = written_out([*facts, *(block._replace(line=0) for block in prose)])
    return Row(id, text, blocks=tuple(blocks)) if text else None


def _flattened(record: object) -> Iterator[tuple[str, str]]:
    waiting = [("", record)]
    while waiting:
        name, value = waiting.pop()
        if isinstance(value, Mapping):
            waiting += [(f"{name} {key}".strip(), each) for key, each in reversed(list(value.items()))]
        elif isinstance(value, list):
            waiting += [(name, each) for each in reversed(value)]
        elif value is not None:
            yield name, str(value)


def _labelled_cells(file: TextFile) -> Iterator[tuple[int, Cells]]:
    """Every cell is kept: those above the header, or beyond its last column, just have no name."""
    rows = (row for row in _csv_rows(file) if any(map(str.strip, row[1])))
    opening = list(islice(rows, _OPENING_ROWS))
    filled = [sum(map(bool, map(str.strip, cells))) for _, cells in opening]
    # A title fills fewer cells than the header. So may the header itself, by a data frame's unnamed index.
    header = next(
        (n for n, count in enumerate(filled) if count >= min(max(max(filled) - 1, 2), max(filled))), 0
    )
    names: list[str] = []
    for number, (line, cells) in enumerate(chain(opening, rows)):
        is_header = number == header and _is_header(cells, [each for _, each in opening[header + 1 :]])
        if is_header is not False:
            names = cells
            if is_header is None:
                yield line, zip(repeat(""), cells, strict=False)
        elif cells != names:  # joined exports repeat their header
            yield line, zip(chain(names, repeat("")), cells, strict=False)


def _is_header(cells: list[str], below: list[list[str]]) -> bool | None:
    """None if it is likely, but could be a row like the others."""
    names = [cell.strip() for cell in cells]
    columns = [
        (name, [row[n].strip() for row in below if "".join(row[n : n + 1]).strip()])
        for n, name in enumerate(names)
    ]
    columns = [(name, values) for name, values in columns if values]
    if any(COLUMN_NAME.fullmatch(name) or name.lower() in _TEXT_FIELDS for name in names):
        return True
    if len(names) == 1 or any(
        name in values or all(map(is_amount, [name, *values])) for name, values in columns
    ):
        return False
    if any(all(map(_DIGIT.search, values)) and not _DIGIT.search(name) for name, values in columns):
        return True
    is_shorter = any(all(value.count(" ") > name.count(" ") for value in values) for name, values in columns)
    are_labels = (
        "".join(names).islower() or any(map(COLUMN_NAME.search, names)) or "".join(names[1:]).isdigit()
    )
    return None if is_shorter or are_labels else False


def _csv_rows(file: TextFile) -> Iterator[tuple[int, list[str]]]:
    from clevercsv import Detector

    # Only lines that no quote can have joined or that are short: prose is full of commas of its own.
    lines = [line for line in file.opening[:_OPENING_ROWS] if len(line) < _OPENING_CHARACTERS]
    sample = "\n".join([line for line in lines if '"' not in line] or lines)
    dialect = Detector().detect(sample, delimiters=",;\t|") if sample else None
    csv.field_size_limit(max(csv.field_size_limit(), file.limit))
    delimiter = (dialect and dialect.delimiter) or "\x1f"
    rows = csv.reader((line for _, line in file.lines()), delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for cells in rows:
            yield line, cells
            line = rows.line_num + 1
    except csv.Error as error:
        raise file.error(f"this row is not valid CSV ({error}); check its quotes", line) from None
