"""What `batch` returns, and its files."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from entityrank.data.io import write_json_lines
from entityrank.errors import InputError
from entityrank.qa.collection import Unreadable
from entityrank.qa.tally import tally_sections
from entityrank.report import elements
from entityrank.report.elements import Report, Section
from entityrank.report.result import Result
from entityrank.report.workbook import write_csv, write_workbook

Row = Mapping[str, Any]

_BESIDE = ("probability", "evidence", "place", "note")
_SHOWN = ("question", "answer", "probability", "file", "place", "note")


@dataclass(frozen=True, repr=False)
class Batch(Result):
    """The answers to many questions.

    Attributes
    ----------
    answers : tuple of dict
        For each question, or each file and question: `question`, `answer`, `probability`, `evidence`, `file`,
        `place` and `note`. Where answers were expected, also `expected` and `verdict`.
    scores : dict or None
        The shares `right`, `wrong` and `refused`, with intervals, and precision against coverage in `thresholds`.
    each_file : bool
    min_probability : float
    unreadable : tuple of (file, reason)
    """

    answers: tuple[Row, ...]
    scores: dict[str, Any] | None
    each_file: bool
    min_probability: float
    unreadable: tuple[Unreadable, ...]

    def save(self, path: str | Path) -> None:
        """Write a row for each question, or with `each_file` for each file. Text stays text in a spreadsheet.

        Parameters
        ----------
        path : str or Path
            Ending in `.csv`, `.xlsx` or `.jsonl`.
        """
        match output_format(path):
            case ".jsonl":
                write_json_lines(self._by_file(_BESIDE) if self.each_file else self.answers, path)
            case ".csv":
                write_csv(path, self._rows())
            case _ if self.each_file:
                write_workbook(
                    path, {"Answers": self._by_file(()), "Evidence": list(map(_flat, self.answers))}
                )
            case _:
                write_workbook(path, {"Answers": self._rows()})

    def to_record(self) -> dict[str, Any]:
        """What the command's `--json` prints."""
        return {
            "questions": len(self.answers),
            "answered": sum(row["answer"] is not None for row in self.answers),
            "min_probability": self.min_probability,
            **(self.scores or {}),
            "unreadable": [each._asdict() for each in self.unreadable],
            "answers": list(self.answers),
        }

    def _rows(self) -> list[Row]:
        return self._by_file(_BESIDE) if self.each_file else list(map(_flat, self.answers))

    def _by_file(self, beside: tuple[str, ...]) -> list[Row]:
        rows: dict[str, dict[str, Any]] = {}
        for each in self.answers:
            question = each["question"] + "?" * (each["question"] in ("file", "note"))
            row = rows.setdefault(each["file"], {"file": each["file"]})
            row |= {question: each["answer"]} | {f"{question} ({name})": each[name] for name in beside}
        reasons = dict(self.unreadable)
        return [row | {"note": reasons.get(file)} for file, row in rows.items()]

    def _report(self, with_answers: bool = True) -> Report:
        record = self.to_record()
        summary = [f"Answered {record['answered']:,} of {record['questions']:,} question(s)."]
        summary += [f"{len(self.unreadable):,} file(s) could not be read in full."] * bool(self.unreadable)
        rows = [
            [
                elements.share(row[name]) if isinstance(row[name], float) else row[name] or ""
                for name in _SHOWN
            ]
            for row in self.answers * with_answers
        ]
        scored = tally_sections(self.scores, self.min_probability) if self.scores else []
        return Report(
            "Batch", summary, [Section("Answers", "", list(map(str.capitalize, _SHOWN)), rows), *scored]
        )


def output_format(path: str | Path) -> str:
    if (suffix := Path(path).suffix.lower()) not in (".csv", ".xlsx", ".jsonl"):
        raise InputError(f"{path} must end in .csv, .xlsx or .jsonl, which chooses its format")
    return suffix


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
