"""The questions of a batch: one a line, or a table with `question` and perhaps `file` and `answers`."""

import io
import warnings
from collections.abc import Iterator, Mapping
from os import PathLike
from typing import Any, NamedTuple

from entityrank._runtime.sources import file_or_members
from entityrank._runtime.text_file import TextFile
from entityrank.data.fields import Fields, as_flag, as_list, as_plain, as_text, cell_list, is_missing
from entityrank.data.formats import arrow, native
from entityrank.data.io import checked_paths
from entityrank.data.records import answer_texts, rows_of
from entityrank.documents.spreadsheets import shown
from entityrank.errors import InputError
from entityrank.qa.ask import checked_question

_FIELDS = Fields(
    required=("question",),
    question=("questions", "query"),
    file=("filename", "file_name", "document"),
    answers=("answer",),
    unanswerable=("is_impossible",),
)
_MOST_WORKBOOK_BYTES = 50_000_000


class Asked(NamedTuple):
    """`answers` is None if they are unknown, and empty if the text holds none. `extra` has the other columns."""

    question: str
    file: str
    answers: tuple[str, ...] | None
    extra: Mapping[str, Any]


def read_question_list(source: Any) -> list[Asked]:
    """From a file, or from strings, mappings or a data frame's rows."""
    if isinstance(source, str | PathLike):
        (path,) = checked_paths((source,))  # type: ignore[arg-type]
        if path.is_dir():
            raise InputError(f"{path} is a folder; give the file of questions first, and then the documents")
        placed = (each for file in file_or_members(path, "", True) for each in _records(TextFile(file, None)))
    else:
        placed = ((f"question {number}", row) for number, row in enumerate(rows_of(source), 1))
    questions = []
    for place, record in placed:
        try:
            questions.append(_asked({"question": record} if isinstance(record, str) else record))
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
    if not questions:
        raise InputError("there are no questions; give one a line, or a table with a column named question")
    return questions


def _records(file: TextFile) -> Iterator[tuple[str, Any]]:
    if file.suffix == ".xlsx":
        return _workbook_rows(file)
    if arrow.recognises(file) or file.suffix in (".csv", ".tsv", ".json", ".jsonl", ".ndjson"):
        return iter(native.records(file, _FIELDS))
    if not file.is_text or file.head.startswith(b"%PDF"):
        raise file.error("this is no list of questions; give that first, as text, CSV, XLSX or JSON Lines")
    if any(_FIELDS.field(name) == "question" for line in file.opening[:1] for name in line.split("\t")):
        return iter(native.records(file, _FIELDS, "csv"))  # a spreadsheet saved as text
    return ((file.where(number), line) for number, line in file.lines() if line.strip())


def _workbook_rows(file: TextFile) -> Iterator[tuple[str, Any]]:
    """The rows under the first header that names a question, with each value as its cell shows it."""
    from openpyxl import load_workbook

    content = io.BytesIO(file.content(_MOST_WORKBOOK_BYTES))
    try:
        with warnings.catch_warnings(action="ignore"):  # of features that it would lose on saving
            sheets = load_workbook(content, read_only=True, data_only=True).worksheets
    except Exception as error:
        raise file.error(f"this workbook cannot be read ({error}); save it again, or as CSV") from error
    for sheet in sheets:
        names: list[str] = []
        for number, row in enumerate(sheet.iter_rows(), 1):
            cells = ["" if cell.value is None else shown(cell.value, cell.number_format) for cell in row]
            if names and "".join(cells).strip():
                yield file.where(f"row {number}"), dict(zip(names, cells, strict=False))
            elif "question" in map(_FIELDS.field, cells):
                names = cells
        if names:
            return
    raise file.error("no sheet has a column named question; put that word above the questions")


def _asked(record: Any) -> Asked:
    values = _FIELDS.values(record)
    given = values.get("answers")
    answers = None if given is None else answer_texts(as_list(cell_list(as_plain(given), "|")))
    if as_flag(values.get("unanswerable", False), "'unanswerable'"):
        answers = ()
    file = values.get("file", "")
    return Asked(
        checked_question(values["question"]),
        str(file) if isinstance(file, PathLike) else file and as_text(file, "the file"),
        answers,
        {
            str(name): None if is_missing(value) else as_plain(value)
            for name, value in record.items()
            if name != "" and not _FIELDS.field(name)
        },
    )
