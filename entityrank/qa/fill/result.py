"""What `fill` returns."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from entityrank._runtime.permissions import derived_from
from entityrank.analysis.intervals import mean_interval
from entityrank.data.io import write_json_lines
from entityrank.first_stage.field.model import FieldReader
from entityrank.qa.fill.cells import NOT_READ, FilledCell
from entityrank.qa.fill.lessons import NotFound
from entityrank.qa.fill.output import FilledRow, check_destination, save_as_csv, save_as_workbook, wide_lines
from entityrank.qa.fill.table import FieldTable
from entityrank.qa.index.collection import Unreadable
from entityrank.ranking.abstention import Status
from entityrank.report import elements
from entityrank.report.elements import Report, Section
from entityrank.report.result import Result
from entityrank.report.workbook import output_format
from entityrank.text.typed_values import DATE, NUMBER

if TYPE_CHECKING:
    import pandas

STATUSES = (Status.CHECKED, Status.SURE, Status.ABSENT, Status.UNSURE)
_SOURCES = {"heading": "its heading", "own": "not in the documents; left alone"}


class ColumnReport(NamedTuple):
    """`source` is `rows`, `heading`, or `own` for a column that is no field. Of `held_out` rows, `right` were."""

    field: str
    source: str
    type: str | None = None
    is_list: bool = False
    rows: int = 0
    held_out: int = 0
    right: int = 0
    number_format: str = ""

    @classmethod
    def of(cls, reader: FieldReader) -> "ColumnReport":
        pattern, counts = reader.form.pattern, (reader.record[name] for name in ("rows", "held_out", "right"))
        number_format = (
            pattern if reader.kind == DATE else _number_format(pattern) if reader.kind == NUMBER else ""
        )
        return cls(
            reader.heading, "rows", reader.kind or "text", reader.list_share > 0, *counts, number_format
        )  # type: ignore[call-arg]

    def to_record(self) -> dict[str, Any]:
        accuracy = self.right / self.held_out if self.held_out else None
        rows = range(self.held_out)
        interval = mean_interval([row < self.right for row in rows], list(map(str, rows))) if rows else None
        return dict(list(self._asdict().items())[:-2]) | {"accuracy": accuracy, "accuracy_interval": interval}


@dataclass(frozen=True, repr=False)
class Filled(Result):
    """A filled table.

    Attributes
    ----------
    cells : list of dict
        For each file and field: `file`, `field`, `status`, `answer`, `guess`, `items`, `value`, `probability`,
        `evidence`, `place` and `note`.
    columns : tuple of ColumnReport
        How each was filled, with the type that was learnt and its accuracy on rows held out.
    check_next : list of str
        The files whose rows are most worth checking.
    not_found : tuple of (file, field, value, nearest)
    unreadable : tuple of Unreadable
        The `file`, `reason` and `pages` of each file, or part of one, that was left out.
    """

    _table: FieldTable
    _filled: tuple[FilledRow, ...]
    columns: tuple[ColumnReport, ...]
    not_found: tuple[NotFound, ...]
    unreadable: tuple[Unreadable, ...]
    _snapshot_note: str
    _origin: object
    _sources: tuple[str, ...] | None

    @property
    def cells(self) -> list[dict[str, Any]]:
        return [
            {"file": row.name, "field": heading, **cell_record(cell)}
            for row in self._filled
            for heading, cell in row.cells.items()
        ]

    @property
    def check_next(self) -> list[str]:
        return [
            name for _, name in sorted((row.check_next, row.name) for row in self._filled if row.check_next)
        ]

    def save(self, path: str | Path) -> None:
        """Write the table, whole or not at all.

        Parameters
        ----------
        path : str or Path
            Ending in `.xlsx` or `.csv`; or in `.jsonl`, for a line for each cell.
        """
        check_destination(path, self._table, self._origin)
        with derived_from(self._sources):
            match output_format(path):
                case ".jsonl":
                    write_json_lines(self.cells, path)
                case ".csv":
                    save_as_csv(self._table, self._filled, path)
                case _:
                    forms = {each.field: each.number_format for each in self.columns}
                    save_as_workbook(self._table, self._filled, forms, path)

    def to_frame(self) -> "pandas.DataFrame":
        """The table as its CSV file has it, with real dates and numbers. This needs pandas.

        Returns
        -------
        pandas.DataFrame
            A field's column has its `sure` and `checked` values. `FIELD (status)`, `FIELD (guess)` and others follow.
        """
        import pandas

        headings, *lines = wide_lines(self._table, self._filled, typed=True)[self._table.header :]
        return pandas.DataFrame(lines, columns=headings)

    def _rows(self) -> list[dict[str, Any]]:
        return self.cells

    def to_record(self) -> dict[str, Any]:
        """What the command's `--json` prints."""
        counts = self._counts()
        return {
            "rows": len(self._filled),
            "columns": [
                each.to_record() | {status: counts[each.field, status] for status in STATUSES}
                for each in self.columns
            ],
            "check_next": self.check_next,
            "not_found": [each._asdict() for each in self.not_found],
            "unreadable": [each.to_record() for each in self._not_read()],
            "note": self._snapshot_note,
            "cells": self.cells,
        }

    def _counts(self) -> Counter[tuple[str, str]]:
        return Counter((heading, cell.status) for row in self._filled for heading, cell in row.cells.items())

    def _not_read(self) -> Iterator[Unreadable]:
        yield from self.unreadable
        yield from (
            Unreadable(row.name, row.note.removeprefix(NOT_READ)) for row in self._filled if not row.file
        )

    def _report(self, with_cells: bool = True) -> Report:
        counts, fields = self._counts(), [each.field for each in self.columns if each.source != "own"]
        totals = ", ".join(
            f"{sum(counts[each, status] for each in fields):,} {status}" for status in STATUSES
        )
        summary = [f"{len(self._filled):,} row(s). Cells: {totals}.", *filter(None, [self._snapshot_note])]
        if self.check_next:
            summary.append(f"Check next: {', '.join(self.check_next)}.")
        cells = [
            [row.name, *(row.cells[each].shown if each in row.cells else "" for each in fields)]
            for row in self._filled * with_cells
        ]
        sections = [
            Section("Cells", "", ["File", *fields], cells),
            column_section(self.columns, counts),
            not_found_section(self.not_found),
            Section(
                "Not read", "", ["File", "Reason"], [[each.file, each.reason] for each in self._not_read()]
            ),
        ]
        return Report("Fill", summary, sections)


def column_section(
    columns: tuple[ColumnReport, ...], counts: Counter[tuple[str, str]] | None = None
) -> Section:
    statuses = () if counts is None else STATUSES[1:]
    rows = [
        [
            each.field,
            _SOURCES.get(each.source) or f"{each.rows:,} row(s)",
            f"{each.type or ''}{' list' * each.is_list}",
            elements.share(record["accuracy"], record["accuracy_interval"], of=each.held_out)
            if each.held_out
            else "",
            *(
                elements.count(counts[each.field, status]) if counts and each.source != "own" else ""
                for status in statuses
            ),
        ]
        for each in columns
        for record in [each.to_record()]
    ]
    note = "The accuracy is that of the best guess on checked rows that were held out, with its count and 95% interval."
    return Section(
        "Columns", note, ["Column", "From", "Type", "Expected accuracy", *map(str.capitalize, statuses)], rows
    )


def not_found_section(values: tuple[NotFound, ...]) -> Section:
    note = "Nothing is learnt from such a value, unless the document has nearly the same."
    rows = [[*each[:3], each.nearest or ""] for each in values]
    return Section(
        "Values not found in their documents", note, ["File", "Column", "Value", "Nearly the same"], rows
    )


def cell_record(cell: FilledCell) -> dict[str, Any]:
    is_value = cell.status in (Status.SURE, Status.CHECKED) and cell.guess is not None
    values = [each.isoformat()[:10] if isinstance(each, date) else each for each in cell.values]
    return {
        "status": str(cell.status),
        "answer": cell.guess if is_value else None,
        "guess": cell.guess if cell.status == Status.UNSURE else None,
        "items": list(cell.items) if is_value and cell.items else None,
        "value": (values if cell.items else values[0]) if is_value else None,
        **{name: getattr(cell, name) for name in ("probability", "evidence", "place", "note")},
    }


def _number_format(pattern: str) -> str:
    """A spreadsheet shows the reader's own decimal mark, whatever its format says."""
    parts = re.fullmatch(r"(.*?)(#.##)?0[.,](##|00)(.*)", pattern)
    if not parts or (parts[3] == "##" and not (parts[1] or parts[2] or parts[4])):
        return ""
    before, after = (each if each.strip() in ("", "%") else f'"{each}"' for each in (parts[1], parts[4]))
    return f"{before}{'#,##' * bool(parts[2])}0{'.00' * (parts[3] == '00')}{after}"
