"""A list of questions: one a line, or a table with `question` and perhaps `file` and `answers`."""

from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from typing import Any, NamedTuple

from entityrank._runtime.sources import file_or_members
from entityrank._runtime.text_file import TextFile
from entityrank.data.answers import wants_list
from entityrank.data.example import NOT_STATED
from entityrank.data.fields import (
    Fields,
    as_flag,
    as_list,
    as_plain,
    as_text,
    cell_list,
    is_missing,
    plain_name,
)
from entityrank.data.formats import arrow, native, table
from entityrank.data.io import checked_paths
from entityrank.data.records import answer_texts, rows_of
from entityrank.errors import InputError
from entityrank.qa.ask import checked_question
from entityrank.qa.fill.table import GUESS_MARK, MARK, FieldTable, is_mark, read_table, text_of
from entityrank.ranking.abstention import Status

_FIELDS = Fields(
    required=("question",),
    question=("questions", "query", "field"),
    file=("filename", "file_name", "document"),
    answers=("answer",),
    unanswerable=("is_impossible",),
)
# The columns that `batch` and `fill` write beside a question. Two of the first five give a table away as theirs.
_WRITTEN = (
    "guess",
    "probability",
    "evidence",
    "place",
    "verdict",
    "answer",
    "expected",
    "note",
    "status",
    "items",
    "value",
)


class Asked(NamedTuple):
    """`answers` is None if they are unknown, and empty if the text holds none. `extra` has the other columns."""

    question: str
    file: str
    answers: tuple[str, ...] | None
    extra: Mapping[str, Any]


def read_question_list(source: Any) -> list[Asked]:
    """From a file, or from strings, mappings or a data frame's rows. Of a filled table, only the user's cells count."""
    source = readable_twice(source)
    if (fields := read_table(source)) and fields.records:
        filled = {heading for _, heading in fields.records}
        labels = fields.labels(each for each in fields.columns if each in filled)
        return [
            Asked(heading, name, _items(own.get(row)), {"is_list": True} if "; " in own.get(row, "") else {})
            for row, name in fields.names.items()
            for heading, own in labels.items()
        ]
    return _questions(source)


def read_field_table(source: Any) -> FieldTable:
    """A table of fields; or a list of questions, as the table that has a column for each."""
    source = readable_twice(source)
    if fields := read_table(source):
        return fields
    is_file = isinstance(source, str | PathLike)
    try:
        return as_field_table(_questions(source), str(source) if is_file else "the table")
    except InputError as error:
        if "'question'" not in str(error):
            raise
        raise InputError(
            f"{source if is_file else 'the table'} has no column named file; put that word above the documents' "
            "names, and each field's name above its values"
        ) from None


def as_field_table(questions: Sequence[Asked], place: str) -> FieldTable:
    """Of alternative answers it has the first. A question that names no file gives only its column."""
    headings = list(dict.fromkeys(each.question for each in questions))
    rows: dict[str, dict[str, str]] = {each.file: {} for each in questions if each.file}
    for each in questions:
        if each.file and each.answers is not None:
            rows[each.file][each.question] = (
                "; ".join(each.answers[: None if wants_list(each.extra) else 1]) or NOT_STATED
            )
    lines: list[list[Any]] = [[file, *map(cells.get, headings)] for file, cells in rows.items()]
    headings = [each + "?" * (plain_name(each) in ("file", MARK, "note")) for each in headings]
    return FieldTable(place, [["file", *headings], *lines], is_converted=True)


def readable_twice(source: Any) -> Any:
    return source if isinstance(source, str | PathLike) else list(rows_of(source))


def _items(label: str | None) -> tuple[str, ...] | None:
    return None if label is None else tuple(filter(None, label.split("; ")))


def _questions(source: Any) -> list[Asked]:
    if isinstance(source, str | PathLike):
        (path,) = checked_paths((source,))  # type: ignore[arg-type]
        placed = (each for file in file_or_members(path, "", True) for each in _records(TextFile(file, None)))
    else:
        placed = ((f"question {number}", row) for number, row in enumerate(source, 1))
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
    if file.suffix in table.WORKBOOK_SUFFIXES or table.recognises(file, _FIELDS):
        return table.records(file, _FIELDS)
    if arrow.recognises(file) or file.suffix in (".json", ".jsonl", ".ndjson"):
        return iter(native.records(file, _FIELDS))
    if not file.is_text or file.head.startswith(b"%PDF"):
        raise file.error("this is no list of questions; give that first, as text, CSV, XLSX or JSON Lines")
    return (
        (file.where(number), line)
        for number, line in file.lines()
        if line.strip() and _FIELDS.field(line) != "question"
    )


def _asked(record: Any) -> Asked:
    values = _FIELDS.values(record)
    said = {plain_name(name): value for name, value in record.items()}
    is_written = "answer" in said and len(said.keys() & set(_WRITTEN[:5])) >= 2
    given = _users_answers(said) if is_written else values.get("answers")
    answers = None if is_missing(given) else answer_texts(as_list(cell_list(as_plain(given), "|")))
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
            if name != ""
            and (not _FIELDS.field(name) or (plain_name(name) == "field" and "question" in said))
            and not (is_written and plain_name(name) in (*_WRITTEN, MARK))
        },
    )


def _users_answers(said: Mapping[str, Any]) -> Any:
    """In a row that `batch` or `fill` wrote, the answer is the user's only if they changed it or marked the row."""
    answer, guess, status = text_of(said["answer"]), text_of(said.get("guess")), said.get("status")
    written = (guess or answer,) if status == Status.SURE else ("", GUESS_MARK + (guess or NOT_STATED))
    is_changed = status and answer not in written and (status, answer) != (Status.ABSENT, NOT_STATED)
    if is_changed or status == Status.CHECKED or is_mark(said.get(MARK)):
        answer = answer.removeprefix(GUESS_MARK) if answer or is_changed else guess
        return [] if answer in ("", NOT_STATED) else [answer]
    return said.get("answers", said.get("expected"))
