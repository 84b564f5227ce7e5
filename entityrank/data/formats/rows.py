"""Records with any fields, from CSV or JSON Lines, written out as text."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from entityrank._runtime.text_file import TextFile, composed
from entityrank.data.example import Document
from entityrank.data.formats import json_lines, table
from entityrank.data.formats.structured import StructuredDocument
from entityrank.documents.blocks import Block, written_out
from entityrank.documents.plain import plain_blocks

_LONGEST_CELL = 300  # in characters

Cells = Iterable[tuple[str, str]]


class Row(StructuredDocument):
    """One record of many in a file. Its `id` says which: `line 4`, or `id 17` if it has such a field."""

    __slots__ = ()


def is_csv(file: TextFile) -> bool:
    return file.suffix in table.CSV_SUFFIXES


def read_json_lines(file: TextFile) -> Iterator[Document]:
    return _rows(file, ((line, _flattened(record)) for line, record in json_lines.records(file)))


def read_csv(file: TextFile) -> Iterator[Document]:
    return _rows(file, table.labelled_cells(file))


def _rows(file: TextFile, records: Iterable[tuple[int, Cells]]) -> Iterator[Document]:
    return filter(None, file.parse(((line, (line, cells)) for line, cells in records), lambda r: _row(*r)))


def _row(line: int, cells: Cells) -> Row | None:
    """The cells make one row, as in any table. A long one, or a text such as an article, follows as prose."""
    id, filled, texts = "", list[tuple[int, str, str]](), list[tuple[str, str]]()
    for number, (key, value) in enumerate(cells, 1):
        name, value = _column_name(key), composed(value).strip()
        if name.lower() in table.TEXT_FIELDS:
            texts.append(("", value))
        elif len(value) > _LONGEST_CELL:
            texts.append((name, value))
        elif value:
            id = value if name.lower() == "id" else id
            filled.append((number, name, value))
    label = next((value for _, name, value in filled if name.lower() != "id"), "")
    blocks = [
        Block(value, "cell", (), label if n else "", name, n, row_number=line, column_number=number)
        for n, (number, name, value) in enumerate(filled if label else ())
    ]
    for name, value in texts:
        headings = tuple(filter(None, (label, name))) if name else ()
        blocks += (block._replace(line=0, headings=headings) for block in plain_blocks(value))
    text, placed = written_out(blocks)
    return Row(f"id {id}" if id else f"line {line}", text, blocks=tuple(placed)) if text else None


@lru_cache(maxsize=1024)
def _column_name(key: str) -> str:
    return composed(key).replace("_", " ").strip()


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
