"""What a table teaches: which columns are fields, and where each of the user's values is in its document."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from entityrank._runtime.progress import track
from entityrank.candidates.field_spans import ValuePlaces, is_same_value
from entityrank.candidates.field_text import FieldText
from entityrank.data.example import Span
from entityrank.errors import InputError
from entityrank.first_stage.field.model import FieldReader
from entityrank.first_stage.field.training import CheckedColumn
from entityrank.qa.fill.cells import FilledCell, quoting, typed_form
from entityrank.qa.fill.file_names import DocumentFiles, Source
from entityrank.qa.fill.table import FieldTable
from entityrank.ranking.abstention import Status
from entityrank.text.typed_values import parse_typed, reading

_ROWS_SAMPLED = 30  # to tell a field from a column of the user's own
_FLAGS = {"yes", "no", "y", "n", "true", "false", "x"}


class NotFound(NamedTuple):
    """A user's value that its document lacks. `nearest` is a close spelling there, which was learnt from instead."""

    file: str
    field: str
    value: str
    nearest: str | None


class Lessons(NamedTuple):
    """`labels` has each field's checked cells by row. `columns` have a cell for each of the `rows` that were read."""

    labels: dict[str, dict[int, str]]
    own_columns: list[str]
    rows: list[int]
    names: list[str]
    texts: list[FieldText]
    columns: list[CheckedColumn]

    def learnable(self) -> list[CheckedColumn]:
        return [each for each in self.columns if each.is_learnable]

    def not_found(self) -> tuple[NotFound, ...]:
        return tuple(
            NotFound(name, column.heading, value, _words(text, spans[0]) if len(spans) else None)
            for column in self.columns
            for name, text, cell in zip(self.names, self.texts, column.cells, strict=True)
            for value, (spans, is_exact) in (cell or {}).items()
            if not (is_exact and len(spans))
        )

    def checked_cells(self, readers: Mapping[str, FieldReader]) -> dict[tuple[int, str], FilledCell]:
        """By row and field, with their evidence."""
        cells = {
            (row, heading): FilledCell(Status.CHECKED, said or None, values=[said] * bool(said))
            for heading, own in self.labels.items()
            for row, said in own.items()
        }
        for column in self.columns:
            is_list = any(len(each or ()) > 1 for each in column.cells)
            for row, text, items in zip(self.rows, self.texts, column.cells, strict=True):
                if items:
                    cell = cells[row, column.heading]._replace(items=list(items) if is_list else None)
                    cells[row, column.heading] = _with_evidence(
                        cell, text, items, readers.get(column.heading)
                    )
        return cells


def lessons_of(
    table: FieldTable,
    origin: object,
    files: DocumentFiles,
    sources: Sequence[Source],
    known: Collection[str] = (),
) -> Lessons:
    """`origin` is what the table was read from. The columns that are `known` are fields, whatever they hold."""
    texts: dict[str, FieldText] = {}
    order: dict[str, str] = {}

    def readable(rows: Iterable[int]) -> list[int]:
        """In the order of their files, so that sorting a table changes nothing."""
        rows = sorted(set(rows))
        names = [table.names[row] for row in rows if table.names[row] not in texts]
        for name, read in track(files.read_named(sources, names, origin), "Reading checked rows", len(names)):
            if read.passages and not read.too_long:
                texts[name], order[name] = read.text(), read.file
        return sorted(
            (row for row in rows if table.names[row] in texts), key=lambda row: order[table.names[row]]
        )

    def column(heading: str, cells: Mapping[int, str], rows: Sequence[int]) -> CheckedColumn:
        return CheckedColumn.of(
            heading, [texts[table.names[row]] for row in rows], list(map(cells.get, rows))
        )

    guessed = {
        heading for (_, heading), records in table.records.items() if records[0].status != Status.CHECKED
    }
    own, valued = [], list[int]()
    for heading in (each for each in table.columns if each not in guessed and each not in known):
        values = {row: text for row, text in table.given(heading).items() if text}
        valued += values
        rows = readable(islice(values, _ROWS_SAMPLED)) or readable(values)
        if _is_users_own(column(heading, values, rows)) if values else not table.wants_values(heading):
            own.append(heading)
    if valued and not (texts or guessed or known):
        raise InputError(
            f"{table.place}: no file of the rows that have a value could be read, such as {table.names[valued[0]]}; "
            "give their folder among the documents, and check their names"
        )
    labels = table.labels(each for each in table.columns if each not in own)
    rows = readable(row for cells in labels.values() for row in cells)
    names = [table.names[row] for row in rows]
    return Lessons(
        labels,
        own,
        rows,
        names,
        [texts[name] for name in names],
        [column(*each, rows) for each in labels.items()],
    )


def _is_users_own(column: CheckedColumn) -> bool:
    """Its values are not in the documents, or would be found in any: flags, and the rows' numbers."""
    values = [each for cell in column.cells for each in (cell or {}).items()]
    texts, found = [text.lower() for text, _ in values], sum(len(each.spans) > 0 for _, each in values)
    is_count = len(texts) > 2 and set(texts) == {str(number + 1) for number in range(len(texts))}
    return is_count or _FLAGS.issuperset(texts) or 2 * found < len(values)


def _with_evidence(
    cell: FilledCell, text: FieldText, items: Mapping[str, ValuePlaces], reader: FieldReader | None
) -> FilledCell:
    """Of a value's several mentions, it quotes the one that the field's reader finds likeliest."""
    guesses = reader.read(text) if reader and any(len(each.spans) > 1 for each in items.values()) else []
    spans, values = list[Span](), []
    for item, (found, _) in items.items():
        likeliest = [each.mentions[0] for each in guesses if each.mentions and is_same_value(each.name, item)]
        spans += likeliest[:1] or [
            (int(text.starts[start]), int(text.ends[stop - 1])) for start, stop in found[:1]
        ]
        values.append(_typed(item, text, found, reader) if reader and reader.kind else item)
    cell = cell._replace(
        values=values, note="Not found in the document." if len(spans) < len(items) else None
    )
    return quoting(cell, text, spans) if spans else cell


def _typed(item: str, text: FieldText, spans: Any, reader: FieldReader) -> Any:
    """The user's value, read so that it agrees with the document's. One that is ambiguous stays text."""
    if not (typed := parse_typed(item)):
        return item
    mentions = [
        reading(each, reader.form.convention) for span in spans for each in text.typed_at(span, reader.kind)
    ]
    meant = (value for value, is_ambiguous in (*mentions, reading(typed, "")) if not is_ambiguous)
    return typed_form(next((each for each in meant if each in typed.readings.values()), None), item)


def _words(text: FieldText, span: Any) -> str:
    return " ".join(text.text[text.starts[span[0]] : text.ends[span[1] - 1]].split())
