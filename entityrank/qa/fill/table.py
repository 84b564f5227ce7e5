"""A user's table of files and fields, and which of its cells are the user's own word and not an earlier guess."""

import io
import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time
from decimal import Decimal
from functools import cached_property
from hashlib import file_digest
from itertools import count
from os import PathLike
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from entityrank._runtime import limits
from entityrank._runtime.sources import file_or_members
from entityrank._runtime.text_file import TextFile
from entityrank.data.example import NOT_STATED
from entityrank.data.fields import Fields, as_plain, is_missing, plain_name
from entityrank.data.formats import arrow, native
from entityrank.data.formats import table as table_format
from entityrank.data.io import checked_paths
from entityrank.data.records import rows_of
from entityrank.data.spreadsheet_text import without_guard
from entityrank.documents.package import open_package
from entityrank.errors import InputError
from entityrank.ranking.abstention import Status
from entityrank.text.typed_values import parse_typed

GUESS_MARK = "? "
MARK, CHECK_NEXT = "checked", "check next"
BESIDE = ("status", "guess", "probability", "evidence", "place", "note")  # in CSV, after each field's column
EVIDENCE_COLUMNS = ("file", "field", "status", "answer", "probability", "evidence", "place", "note")
AFTER_MARK = "Filled in after the row was marked, so the mark does not confirm it."
FILE_COLUMN = Fields(required=("file",), file=("files", "filename", "file_name", "document", "path"))

_MOST_ROWS_TO_HEADER = 50
_BESIDE = re.compile(rf"(.*) \(({'|'.join(BESIDE)})\)", re.DOTALL)
_MEANS_ABSENT = (NOT_STATED.lower(), "n/a", "n.a.", "none", "-", "–", "—")
_MEANS_NO = ("", "no", "n", "false", "0", "todo", "to do", "☐", "-")
_FOR_REMARKS = re.compile(r"(my )?(note|comment|remark)s?", re.IGNORECASE)
_NO_RECORD = (
    "this has guesses that entityrank wrote, but not the record of them (the Evidence sheet, or in CSV the status "
    "and guess columns), so they cannot be told from your values; give the file as it was written, or keep only "
    f"the rows that you checked and delete the column `{CHECK_NEXT}`"
)


class CellRecord(NamedTuple):
    """What an earlier run said of a cell. `shown` is the value that it left there."""

    status: str
    shown: Any
    guess: Any = None
    probability: Any = None
    evidence: Any = None
    place: Any = None
    note: Any = None


@dataclass
class FieldTable:
    """`lines` has a whole sheet's values, with the headings on line `header`. Rows and columns count from 0.

    `records` are by the file's name in the table, and the field. `sheet` is a workbook's, to be changed in place.
    """

    place: str
    lines: list[list[Any]]
    header: int = 0
    records: dict[tuple[str, str], list[CellRecord]] = field(default_factory=dict)
    sheet: Any = None
    content: bytes = b""  # a workbook's
    delimiter: str = ""  # a CSV file's
    digest: str = ""  # of the file, as it was read
    is_converted: bool = False  # from a list of questions, in which a missing answer says nothing

    def __post_init__(self) -> None:
        width = max(map(len, self.lines))
        self.lines = [[*cells, *[None] * (width - len(cells))] for cells in self.lines]
        self.headings = [text_of(cell) for cell in self.lines[self.header]]
        named = [FILE_COLUMN.field(heading) for heading in self.headings]
        self.file_column = (
            self.column_of("file") if "file" in map(plain_name, self.headings) else named.index("file")
        )
        self.names = {
            row: name
            for row in range(self.header + 1, len(self.lines))
            if (name := text_of(self.lines[row][self.file_column]))
            and self.lines[row] != self.lines[self.header]
        }
        for heading, uses in Counter(filter(None, self.headings)).items():
            if uses > 1:
                raise InputError(f"{self.place}: the header has {heading!r} twice; remove or rename one")
        self.beside = self._columns_beside()
        self.records = self.records or self._records_in_rows()
        self._copies = set[int]()
        self._follow_renamed_files()
        self._follow_renamed_columns()
        self._check_for_lost_records()

    def with_columns(self, headings: Sequence[str]) -> "FieldTable":
        lines = list(self.lines)
        lines[self.header] = [*lines[self.header], *headings]
        return replace(self, lines=lines)

    def column_of(self, heading: str) -> Any:
        return next(
            (n for n, each in enumerate(self.headings) if plain_name(each) == plain_name(heading)), None
        )

    @cached_property
    def columns(self) -> dict[str, int]:
        """Those that may be fields: not the file's, `fill`'s own, hidden or computed ones, nor a copy of guesses."""
        left_out = {self.file_column, self.column_of(MARK), self.column_of(CHECK_NEXT), self.note_column}
        left_out.update(self._copies, *(own.values() for own in self.beside.values()))
        for each in self.sheet.column_dimensions.values() if self.sheet else ():
            left_out.update(range((each.min or 1) - 1, each.max or 0) if each.hidden else ())
        return {
            heading: column
            for column, heading in enumerate(self.headings)
            if any(map(str.isalnum, heading))
            and not re.fullmatch(r"Unnamed: \d+", heading)
            and column not in left_out
            and 2 * sum(self.is_locked(row, column) for row in self.names) <= len(self.names)
        }

    @cached_property
    def note_column(self) -> Any:
        """Where `fill` names what it could not read. A `note` of the user's own is left to them."""
        own = self.column_of("note (fill)")
        return self.column_of("note") if own is None and self.records else own

    def is_locked(self, row: int, column: int) -> bool:
        """A formula, or a part of a merged cell."""
        if not self.sheet:
            return (
                row < len(self.lines)
                and bool(self.delimiter)
                and str(self.lines[row][column]).startswith("=")
            )
        cell = self.sheet.cell(row + 1, column + 1)
        return cell.data_type == "f" or type(cell).__name__ == "MergedCell"

    def number_format(self, row: int, column: int) -> str:
        return str(self.sheet.cell(row + 1, column + 1).number_format) if self.sheet else "General"

    def is_marked(self, row: int) -> bool:
        column = self.column_of(MARK)
        return column is not None and is_mark(self.lines[row][column])

    def wants_values(self, heading: str) -> bool:
        """Whether it is an empty column, and not one that waits for the user's remarks."""
        return not any(self.given(heading).values()) and not _FOR_REMARKS.fullmatch(heading)

    def free_rows(self, fields: Iterable[str]) -> Iterator[int]:
        """Those below the last file where a new one covers nothing."""
        columns = [self.file_column, *map(self.headings.index, fields)]
        for row in count(max(self.names, default=self.header) + 1):
            if row >= len(self.lines) or all(
                column not in columns if self.is_locked(row, column) else is_missing(cell)
                for column, cell in enumerate(self.lines[row])
            ):
                yield row

    def own_guess(self, row: int, heading: str) -> CellRecord | None:
        """The record of the guess that a cell still holds."""
        value = self.lines[row][self.headings.index(heading)]
        same = [
            each for each in self.records.get((self.names[row], heading), ()) if _is_same(each.shown, value)
        ]
        return same[0] if same and all(each.status != Status.CHECKED for each in same) else None

    def given(self, heading: str) -> dict[int, str]:
        """By row, what the user has said of a field, as text. An empty text means "not stated"."""
        column, given = self.columns[heading], {}
        for row, name in self.names.items():
            text = text_of(self.lines[row][column], self.number_format(row, column))
            if guess := self.own_guess(row, heading):
                if (
                    not self.is_marked(row)
                    or AFTER_MARK in str(guess.note)
                    or (guess.probability is None and not text)
                ):
                    continue
                text = text or text_of(guess.guess)
            elif text == "?" or (
                not text and ((name, heading) not in self.records or self.is_locked(row, column))
            ):
                continue
            text = text.removeprefix(GUESS_MARK)
            given[row] = "" if text.lower() in _MEANS_ABSENT else text
        is_cleared = not any(text_of(self.lines[row][column]) for row in self.names)
        return {row: text for row, text in given.items() if text or not is_cleared or self.is_marked(row)}

    def labels(self, fields: Iterable[str]) -> dict[str, dict[int, str]]:
        """`given`, and "not stated" for the empty cells of each row that the user began and `fill` has not seen."""
        given, seen = {heading: self.given(heading) for heading in fields}, {name for name, _ in self.records}
        begun = {row for own in given.values() for row in own} | set(filter(self.is_marked, self.names))
        return {
            heading: {
                row: ""
                for row in sorted(begun)
                if any(own.values())
                and not self.is_converted
                and self.names[row] not in seen
                and is_missing(self.lines[row][self.columns[heading]])
                and not self.is_locked(row, self.columns[heading])
            }
            | own
            for heading, own in given.items()
        }

    def _columns_beside(self) -> dict[str, dict[str, int]]:
        beside = defaultdict[str, dict[str, int]](dict)
        for column, heading in enumerate(self.headings):
            if found := _BESIDE.fullmatch(heading):
                beside[found[1]][found[2]] = column
        return {heading: own for heading, own in beside.items() if own.keys() - {"status", "place", "note"}}

    def _records_in_rows(self) -> dict[tuple[str, str], list[CellRecord]]:
        records = dict[tuple[str, str], list[CellRecord]]()
        for heading, own in self.beside.items():
            if {"status", "guess"} - own.keys():
                raise InputError(f"{self.place}: {_NO_RECORD}")
            for row, file in self.names.items():
                said = {name: _plain(self.lines[row][column]) for name, column in own.items()}
                if status := said.pop("status"):
                    shown = said["guess"] if status in (Status.SURE, Status.CHECKED) else None
                    records.setdefault((file, heading), []).append(CellRecord(status, shown, **said))
        return records

    def _follow_renamed_files(self) -> None:
        """A file under a new name is known by the guesses in its row, or else by the end of its path."""
        files, fields = {each for each, _ in self.records}, {each for _, each in self.records}
        lost, holders = files - set(self.names.values()), defaultdict[tuple[str, str], set[str]](set)
        for (file, heading), records in self.records.items():
            for each in records if file in lost else ():
                holders[heading, text_of(each.shown)].add(file)
        by_end = {PureWindowsPath(file).name: file for file in lost}
        for row, name in self.names.items():
            if lost and name not in files:
                cells = [
                    each
                    for each in zip(self.headings, map(text_of, self.lines[row]), strict=True)
                    if each[0] in fields and each[1]
                ]
                votes = Counter(file for cell in cells for file in sorted(holders[cell]))
                old = by_end.get(PureWindowsPath(name).name) or _majority(votes, len(cells))
                self.records |= {
                    (name, each): self.records[old, each] for each in fields if (old, each) in self.records
                }

    def _follow_renamed_columns(self) -> None:
        """Likewise a column. If the old one is still there, this is a copy."""
        fields = sorted({each for _, each in self.records})
        taken = {self.file_column, *(column for own in self.beside.values() for column in own.values())}
        for column, heading in enumerate(self.headings):
            if not fields or heading in fields or column in taken:
                continue
            cells = {
                name: cell
                for row, name in self.names.items()
                if not is_missing(cell := self.lines[row][column])
            }
            votes = Counter(
                own
                for name, cell in cells.items()
                for own in fields
                if any(_is_same(each.shown, cell) for each in self.records.get((name, own), ()))
            )
            if (old := _majority(votes, len(cells))) and old in self.headings:
                self._copies.add(column)
            elif old:
                self.records |= {
                    (name, heading): each for (name, own), each in self.records.items() if own == old
                }
                self.beside = {heading if own == old else own: each for own, each in self.beside.items()}

    def _check_for_lost_records(self) -> None:
        if not self.records and self.column_of(CHECK_NEXT) is not None:
            raise InputError(f"{self.place}: {_NO_RECORD}")
        for heading, column in self.columns.items():
            for row, name in self.names.items():
                if (
                    text_of(self.lines[row][column]).startswith(GUESS_MARK)
                    and (name, heading) not in self.records
                ):
                    raise InputError(f"{self.place}, row {row + 1}: {_NO_RECORD}")


def is_mark(cell: Any) -> bool:
    return text_of(cell).lower() not in _MEANS_NO


def _plain(cell: Any) -> Any:
    return None if is_missing(cell) else without_guard(cell) if isinstance(cell, str) else cell


def text_of(value: Any, number_format: str = "General") -> str:
    """A cell as text that can be read in only one way, with the currency or percent sign that its format shows."""
    if is_missing(value):
        return ""
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    if isinstance(value, int | float | Decimal) and not isinstance(value, bool):
        shown = re.sub(r"\[\$([^]-]*)[^]]*]|\[[^]]*]|[_*].", r"\1", number_format.partition(";")[0])
        sign = re.search("[$£€¥₹%]", shown)
        number = (Decimal(f"{value:.15g}") * (100 if sign and sign[0] == "%" else 1)).normalize()
        figures = re.sub(
            r"\.\d{3}$", r"\g<0>0", f"{abs(number):f}"
        )  # since 1.234 could be a thousand and more
        figures = figures.zfill(len(shown)) if re.fullmatch("00+", shown) else figures
        return "-" * (number < 0) + (
            figures if not sign else f"{figures}%" if sign[0] == "%" else sign[0] + figures
        )
    if isinstance(value, list | tuple):
        return "; ".join(filter(None, map(text_of, value)))
    return value.isoformat() if type(value) is date else without_guard(str(value).strip())


def _is_same(written: Any, value: Any) -> bool:
    """A spreadsheet may have turned text into a number or a date, but any other change is the user's."""
    one, other = text_of(written), text_of(value)
    if isinstance(written, str) == isinstance(value, str):
        return one.split() == other.split()
    first, second = parse_typed(one), parse_typed(other)
    return one == other or bool(first and second and first.matches(second))


def _majority(votes: Counter[str], total: int) -> str:
    return next((name for name, count in votes.most_common(1) if 2 * count >= total), "")


def read_table(source: Any) -> FieldTable | None:
    """From a file, a data frame or mappings. None if it has no `file` column, or has a row for each question."""
    if not isinstance(source, str | PathLike):
        return _of_mappings("the table", rows_of(source))
    (path,) = checked_paths((source,))  # type: ignore[arg-type]
    if path.is_dir():
        raise InputError(f"{path} is a folder; give the table first, and then the documents")
    digest, table = digest_of(path), _of_file(path)
    if table:
        table.digest = digest
    return table


def digest_of(path: Path) -> str:
    if not path.is_file():  # a pipe
        return ""
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


def _of_file(path: Path) -> FieldTable | None:
    for each in file_or_members(path, "", True):
        file = TextFile(each, None)
        if file.suffix in (".xlsx", ".xlsm"):
            return _of_workbook(file)
        if arrow.recognises(file) or file.suffix in (".json", ".jsonl", ".ndjson"):
            return _of_mappings(file.place, (row for _, row in native.records(file, Fields((), file=()))))
        if file.suffix in table_format.WORKBOOK_SUFFIXES or table_format.recognises(file, FILE_COLUMN):
            delimiter = (
                ""
                if file.suffix in table_format.WORKBOOK_SUFFIXES
                else table_format.delimiter_of(file, FILE_COLUMN)
            )
            sheets = [[cells for _, cells in rows] for _, rows in table_format.tables_of(file, FILE_COLUMN)]
            return _of_sheets(file.place, sheets, [None] * len(sheets), delimiter=delimiter)
    return None


def _of_mappings(place: str, rows: Iterable[Any]) -> FieldTable | None:
    rows = list(rows)
    if not all(isinstance(row, Mapping) for row in rows):
        return None
    headings = list(dict.fromkeys(heading for row in rows for heading in row))
    lines = [
        [None if is_missing(row.get(each)) else as_plain(row[each]) for each in headings] for row in rows
    ]
    return _of_sheets(place, [[headings, *lines]], [None])


def _of_workbook(file: TextFile) -> FieldTable | None:
    from openpyxl import load_workbook

    content = file.content(limits.MOST_DOCUMENT_BYTES)
    try:
        open_package(content)
        with warnings.catch_warnings(
            action="ignore"
        ):  # of what it would lose, which is checked before saving
            book = load_workbook(io.BytesIO(content), rich_text=True)
            values = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            for sheet in values.worksheets:
                sheet.reset_dimensions()  # some programs state them wrongly
            sheets = [list(map(list, sheet.iter_rows(values_only=True))) for sheet in values.worksheets]
    except InputError as error:
        raise file.error(str(error)) from None
    except Exception as error:  # damage surfaces as errors of many types, with no common base
        raise file.error(f"this workbook cannot be read ({error}); save it again, or as CSV") from error
    return _of_sheets(file.place, sheets, book.worksheets, content=content)


def is_evidence(headings: Iterable[Any]) -> bool:
    names = set(map(plain_name, headings))
    return {"file", "answer", "probability", "evidence"} <= names and bool({"field", "question"} & names)


def _of_sheets(
    place: str, sheets: Sequence[list[list[Any]]], originals: Sequence[Any], **kept: Any
) -> FieldTable | None:
    headed = [
        (lines, header, sheet)
        for lines, sheet in zip(sheets, originals, strict=True)
        if (header := _header_of(lines)) is not None
    ]
    records = dict[tuple[str, str], list[CellRecord]]()
    for lines, header, _ in headed:
        for key, record in _records_in(lines[header:]) if is_evidence(lines[header]) else ():
            records.setdefault(key, []).append(record)
    tables = [each for each in headed if not is_evidence(each[0][each[1]])]
    # Of several sheets with a `file` column, the one that was filled before.
    tables.sort(key=lambda each: CHECK_NEXT not in each[0][each[1]])
    for lines, header, sheet in tables[:1]:
        if {"question", "questions", "query"}.isdisjoint(map(plain_name, lines[header])):
            return FieldTable(place, lines, header, records, sheet, **kept)
    return None


def _header_of(lines: list[list[Any]]) -> int | None:
    """A title such as "Files" may stand above the header, in a line that has less."""
    opening = lines[:_MOST_ROWS_TO_HEADER]
    fitting = [
        n
        for n, cells in enumerate(opening)
        if any(isinstance(each, str) and FILE_COLUMN.field(each) for each in cells)
    ]
    return max(fitting, key=lambda n: sum(not is_missing(each) for each in opening[n]), default=None)


def _records_in(lines: list[list[Any]]) -> Iterator[tuple[tuple[str, str], CellRecord]]:
    """The Evidence sheet of an earlier release has `question` for `field`, and no `status`."""
    for cells in lines[1:]:
        said = dict(zip(map(plain_name, lines[0]), cells, strict=False))
        status = said.get("status") or (Status.ABSENT if is_missing(said.get("answer")) else Status.UNSURE)
        guess = None if status == Status.ABSENT else text_of(said.get("answer")).removeprefix(GUESS_MARK)
        record = CellRecord(status, said.get("answer"), guess, *map(said.get, BESIDE[2:]))
        if name := text_of(said.get("file")):
            yield (name, text_of(said.get("field", said.get("question")))), record
