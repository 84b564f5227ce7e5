"""Records with any fields, from CSV or JSON Lines, written out as text."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from entityrank._runtime.text_file import TextFile, composed
from entityrank.data.example import Document
from entityrank.data.formats import json_lines, table
from entityrank.data.formats.structured import StructuredDocument
from entityrank.documents.blocks import Block, written_out
from entityrank.documents.plain import plain_blocks

_LEAST_PROSE_WORDS = 12

Cells = Iterable[tuple[str, str]]


@dataclass(frozen=True, slots=True)
class Structured(Document):
    """A document whose `blocks` are known, with their spans in its text."""

    blocks: tuple[Block, ...] = ()


class Row(Structured, StructuredDocument):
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
    """The short fields make one sentence, with their names, and each long one follows as it is."""
    id, facts, prose = f"line {line}", list[Block](), list[Block]()
    for name, value in cells:
        name, value = composed(name).replace("_", " ").strip(), composed(value).strip()
        if name.lower() == "id" and value:
            id = f"id {value}"
        elif (
            name.lower() in table.TEXT_FIELDS
            or len(value.split(None, _LEAST_PROSE_WORDS)) > _LEAST_PROSE_WORDS
        ):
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
