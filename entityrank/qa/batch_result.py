"""What `batch` returns, and its files."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from entityrank._runtime.permissions import derived_from
from entityrank.data.io import write_json_lines
from entityrank.qa.fill.cells import FilledCell
from entityrank.qa.fill.result import Filled
from entityrank.qa.index.collection import Unreadable
from entityrank.qa.tally import tally_sections
from entityrank.ranking.abstention import Status
from entityrank.report import elements
from entityrank.report.elements import Report, Section
from entityrank.report.result import Result
from entityrank.report.workbook import (
    GUESS_COLOUR,
    add_sheet,
    new_workbook,
    output_format,
    save_workbook,
    write_csv,
)

if TYPE_CHECKING:
    import pandas

Row = Mapping[str, Any]

_SHOWN = ("question", "answer", "probability", "file", "place", "note")


@dataclass(frozen=True, repr=False)
class Batch(Result):
    """The answers to many questions.

    Attributes
    ----------
    answers : tuple of dict
        For each question, or each file and question: `question`, `file`, `status`, `answer`, `guess`, `items`,
        `probability`, `evidence`, `place` and `note`. Where answers were expected, also `expected` and `verdict`.
    scores : dict or None
        The shares `right`, `wrong` and `refused`, with intervals, and precision against coverage in `thresholds`.
    each_file : bool
    min_probability : float
    unreadable : tuple of Unreadable
        The `file`, `reason` and `pages` of each file, or part of one, that was left out.
    """

    answers: tuple[Row, ...]
    scores: dict[str, Any] | None
    each_file: bool
    min_probability: float
    unreadable: tuple[Unreadable, ...]
    _snapshot_note: str = ""
    _sources: tuple[str, ...] | None = field(default=None, compare=False)
    _filled: Filled | None = field(default=None, compare=False)

    def save(self, path: str | Path) -> None:
        """Write a row for each question, or with `each_file` what `fill` writes. Text stays text in a spreadsheet.

        Parameters
        ----------
        path : str or Path
            Ending in `.csv`, `.xlsx` or `.jsonl`.
        """
        if self._filled:
            self._filled.save(path)
            return
        with derived_from(self._sources):
            match output_format(path):
                case ".jsonl":
                    write_json_lines(self.answers, path)
                case ".csv":
                    write_csv(path, self._rows())
                case _:
                    self._save_workbook(path)

    def _save_workbook(self, path: str | Path) -> None:
        from openpyxl.styles import PatternFill

        rows = [{**row, "answer": _shown(row) or None} for row in self._rows()]
        sheet = add_sheet(new_workbook(), "Answers", rows)
        for number, row in enumerate(rows, 2):
            if row["answer"] and row["status"] == Status.UNSURE:
                sheet.cell(number, list(row).index("answer") + 1).fill = PatternFill("solid", GUESS_COLOUR)
        save_workbook(sheet.parent, path)

    def to_frame(self) -> "pandas.DataFrame":
        """The rows of its CSV file, as a data frame. This needs pandas.

        Returns
        -------
        pandas.DataFrame
        """
        return self._filled.to_frame() if self._filled else super().to_frame()

    def to_record(self) -> dict[str, Any]:
        """What the command's `--json` prints."""
        return {
            "questions": len(self.answers),
            "answered": sum(row["answer"] is not None for row in self.answers),
            "min_probability": self.min_probability,
            **(self.scores or {}),
            "unreadable": [each.to_record() for each in self.unreadable],
            "note": self._snapshot_note,
            "answers": list(self.answers),
        }

    def _rows(self) -> list[Row]:
        """A sure answer is also its row's `guess`, so that a later run can tell whether the user changed it."""
        return [_flat({**row, "guess": row["answer"] or row["guess"]}) for row in self.answers]

    def _report(self, with_answers: bool = True) -> Report:
        scored = tally_sections(self.scores, self.min_probability) if self.scores else []
        if self._filled:
            report = self._filled._report(with_answers)
            return report._replace(title="Batch", sections=[*report.sections, *scored])
        record = self.to_record()
        summary = [
            f"Answered {record['answered']:,} of {record['questions']:,} question(s).",
            self._snapshot_note,
        ]
        rows = [
            [
                elements.share(row[name]) if isinstance(row[name], float) else row[name] or ""
                for name in _SHOWN
            ]
            for row in ({**each, "answer": _shown(each)} for each in self.answers * with_answers)
        ]
        sections = [
            Section("Answers", "", list(map(str.capitalize, _SHOWN)), rows),
            Section(
                "Not read", "", ["File", "Reason"], [[each.file, each.reason] for each in self.unreadable]
            ),
        ]
        return Report("Batch", list(filter(None, summary)), [*sections, *scored])


def _shown(row: Row) -> str:
    return FilledCell(row["status"], row["answer"] or row["guess"], probability=row["probability"]).shown


def _flat(row: Row) -> Row:
    """A list of texts in one cell, as `batch` reads it back; anything else that is no plain value as JSON."""

    def cell(value: Any) -> Any:
        if (
            value
            and isinstance(value, list)
            and all(isinstance(each, str) and "|" not in each for each in value)
        ):
            return "|".join(value)
        return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value

    return {name: cell(value) for name, value in row.items()}
