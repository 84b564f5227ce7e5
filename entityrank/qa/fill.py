"""Fill a table from its documents: learn each column from the checked rows, and guess the rest."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from entityrank._runtime.hashes import text_hash
from entityrank._runtime.progress import track
from entityrank._runtime.workers import count_jobs
from entityrank.candidates.field_forms import with_own_marks
from entityrank.candidates.field_text import FieldText
from entityrank.errors import InputError
from entityrank.first_stage.field.model import FieldReader
from entityrank.first_stage.field.training import CheckedColumn
from entityrank.qa.collection import Unreadable
from entityrank.qa.defaults import MIN_PROBABILITY, PASSAGES
from entityrank.qa.file_names import DocumentFiles, FileNames, Source, path_of
from entityrank.qa.fill_cells import (
    PLAIN_QUESTIONS,
    Asker,
    FileCells,
    FilledCell,
    Filler,
    FillProgress,
    Rankers,
    fill_files,
    quoting,
    typed_form,
    unread_note,
)
from entityrank.qa.fill_output import FilledRow, check_destination
from entityrank.qa.fill_result import ColumnReport, Filled, NotFound
from entityrank.qa.fill_table import AFTER_MARK, CellRecord, FieldTable, text_of
from entityrank.qa.index import Index, Sources
from entityrank.qa.question_lists import read_field_table
from entityrank.ranking.abstention import Status
from entityrank.ranking.field_claims import worth_checking
from entityrank.ranking.fields import FieldRanker
from entityrank.ranking.load import load_scorer
from entityrank.ranking.scorer import Scorer
from entityrank.text.typed_values import parse_typed, reading

_ROWS_SAMPLED = 30  # to tell a field from a column of the user's own
_FLAGS = {"yes", "no", "y", "n", "true", "false", "x"}
_ROWS_PROPOSED = 5


class Lessons(NamedTuple):
    """What a table teaches. `columns` have a cell for each of the `rows` whose `texts` were read."""

    labels: dict[str, dict[int, str]]
    own_columns: list[str]
    rows: list[int]
    files: list[str]
    texts: list[FieldText]
    columns: list[CheckedColumn]

    def learnable(self) -> list[CheckedColumn]:
        return [each for each in self.columns if each.is_learnable]

    def not_found(self) -> list[NotFound]:
        return [
            NotFound(
                file, column.heading, value, _words(text, located.spans[0]) if len(located.spans) else None
            )
            for column in self.columns
            for file, text, cell in zip(self.files, self.texts, column.cells, strict=True)
            for value, located in (cell or {}).items()
            if not (located.is_exact and len(located.spans))
        ]


def fill(
    table: Any,
    *documents: Sources | Index,
    output: str | Path | None = None,
    model: str | Path | Scorer | None = None,
    format: str | None = None,
    jobs: int = 1,
) -> Filled:
    """Learn a table's columns from its checked rows, and fill in the other rows from their documents.

    Parameters
    ----------
    table : path, data frame, or iterable of mappings
        A column `file`, and one for each field, headed by a name or a question. It may be one that `fill` wrote.
    *documents : paths, Documents, or one Index
        A file that the table lacks gets a new row. One that cannot be read is named in its row, and stops nothing.
    output : str or Path, optional
        A `.xlsx`, `.csv` or `.jsonl` file to write. It may be the table itself.
    model : str, path or scorer, optional
        What `adapt` saved; or the model, as for `ask`, that answers the headings of columns without a value.
    format : str, optional
        As for `build_index`.
    jobs : int
        The processes that read and fill; -1 for one on each core.

    Returns
    -------
    Filled

    Examples
    --------
    >>> from entityrank import Document
    >>> bills = [Document("a", "Tax 1.50\\nTotal 9.00"), Document("b", "Tax 2.00\\nTotal 12.40")]
    >>> cells = fill([{"file": "a", "Total": "9.00"}], bills).cells
    >>> [(cell["status"], cell["answer"], cell["guess"]) for cell in cells]
    [('checked', '9.00', None), ('unsure', None, '12.40')]
    """
    return fill_table(read_field_table(table), table, documents, output, model, format, jobs)


def fill_table(
    table: FieldTable,
    origin: object,
    documents: Iterable[Any],
    output: str | Path | None = None,
    model: str | Path | Scorer | None = None,
    format: str | None = None,
    jobs: int | None = 1,
    min_probability: float = MIN_PROBABILITY,
    passages: int = PASSAGES,
) -> Filled:
    """`origin` is what the table was read from."""
    jobs, documents = count_jobs(jobs), list(documents)
    files, sources = DocumentFiles.open(documents, format, but=(origin, output, model))
    if output is not None:
        check_destination(output, table, origin, [*documents, model])
    scorer = load_scorer(model) if isinstance(model, str | Path) else model
    if (saved := FieldRanker.of(scorer)) and not table.columns:  # a list of files takes the model's fields
        lines = [
            *table.lines[: table.header],
            table.headings + [each.heading for each in saved.stage.readers],
            *table.lines[table.header + 1 :],
        ]
        table = replace(table, lines=lines)
    lessons = lessons_of(table, origin, files, sources)
    if not lessons.labels:
        raise InputError(
            f"{table.place} has no field to fill; beside `file`, head a column with a name or a question"
        )
    models = _models(lessons, saved)
    asked = [heading for heading in lessons.labels if not any(heading in own for _, own in models)]
    checked, known = _checked_cells(table, lessons, models), _needless(table, origin, sources, lessons)
    asker = Asker(scorer, min_probability, passages, len(asked) * len(sources) > PLAIN_QUESTIONS)
    filler = Filler(files, models, asked, asker, known)
    digests = [each.model.featurizer.fingerprint for each, _ in models]
    settings = str([digests, asked, _digest(model), asker[1:], format, sorted(known.items())])
    progress = FillProgress(output, text_hash(settings)) if output is not None else None
    reports, not_found = _reports(lessons, models), lessons.not_found()
    del lessons
    found = fill_files(filler, sources, jobs, progress)
    rows = _rows(table, origin, found, checked, [each.field for each in reports if each.source != "own"])
    result = Filled(
        table,
        _with_proposals(rows),
        reports,
        tuple(not_found),
        tuple(each for file in found for each in file.unreadable),
        (files.index and files.index.snapshot_note) or "",
        origin,
        _paths(files, found, origin),
    )
    if output is not None and progress:
        result.save(output)
        progress.remove()
    return result


def lessons_of(table: FieldTable, origin: object, files: DocumentFiles, sources: Sequence[Source]) -> Lessons:
    read: dict[str, tuple[str, FieldText]] = {}

    def rows_read(rows: Iterable[int]) -> list[int]:
        rows = sorted(set(rows))
        names = [table.names[row] for row in rows if table.names[row] not in read]
        for name, each in track(files.read_named(sources, names, origin), "Reading checked rows", len(names)):
            read.update({name: (each.file, each.text())} if each.passages else {})
        return [row for row in rows if table.names[row] in read]

    def column(heading: str, cells: Mapping[int, str], rows: Sequence[int]) -> CheckedColumn:
        return CheckedColumn.of(
            heading, [read[table.names[row]][1] for row in rows], list(map(cells.get, rows))
        )

    guessed = {
        heading for (_, heading), records in table.records.items() if records[0].status != Status.CHECKED
    }
    own = []
    for heading in (each for each in table.columns if each not in guessed):
        values = dict(
            islice(((row, text) for row, text in table.given(heading).items() if text), _ROWS_SAMPLED)
        )
        if values and not (rows := rows_read(values)):
            raise InputError(
                f"{table.place}: no file of the rows that have a value under {heading!r} could be read, such as "
                f"{table.names[next(iter(values))]}; give their folder among the documents, and check their names"
            )
        if _is_users_own(column(heading, values, rows)) if values else not table.wants_values(heading):
            own.append(heading)
    labels = table.labels(each for each in table.columns if each not in own)
    # The order of the files, not of the rows, so that sorting a table changes nothing.
    rows = sorted(
        rows_read(row for cells in labels.values() for row in cells),
        key=lambda row: read[table.names[row]][0],
    )
    names, texts = [table.names[row] for row in rows], [read[table.names[row]][1] for row in rows]
    return Lessons(labels, own, rows, names, texts, [column(*each, rows) for each in labels.items()])


def _is_users_own(column: CheckedColumn) -> bool:
    """Its values are not in the documents, or would be found in any: flags, and the rows' numbers."""
    values = [each for cell in column.cells for each in (cell or {}).items()]
    texts = [text.lower() for text, _ in values]
    is_count = (
        len(texts) > 2
        and all(map(str.isdecimal, texts))
        and sorted(map(int, texts)) == list(range(1, len(texts) + 1))
    )
    return (
        is_count
        or _FLAGS.issuperset(texts)
        or 2 * sum(len(each.spans) > 0 for _, each in values) < len(values)
    )


def _models(lessons: Lessons, saved: FieldRanker | None) -> Rankers:
    """A saved model keeps each field of which it has seen as many rows as the table has checked."""
    kept = [
        heading
        for heading, cells in lessons.labels.items()
        if saved
        and saved.stage.knows(heading)
        and saved.stage.reader_for(heading).record["rows"] >= len(cells)
    ]
    models = [(saved, kept)] if saved and kept else []
    if columns := [each for each in lessons.learnable() if each.heading not in kept]:
        models.append((FieldRanker.fit(lessons.texts, columns), [each.heading for each in columns]))
    return models


def _readers(models: Rankers) -> dict[str, FieldReader]:
    return {heading: model.stage.reader_for(heading) for model, own in models for heading in own}


def _reports(lessons: Lessons, models: Rankers) -> tuple[ColumnReport, ...]:
    readers = _readers(models)
    reports = [
        ColumnReport.of(readers[heading])._replace(field=heading)
        if heading in readers
        else ColumnReport(heading, "heading")
        for heading in lessons.labels
    ]
    return *reports, *(ColumnReport(heading, "own") for heading in lessons.own_columns)


def _checked_cells(table: FieldTable, lessons: Lessons, models: Rankers) -> dict[tuple[int, str], FilledCell]:
    cells, readers = {}, _readers(models)
    for column in lessons.columns:
        located = dict(zip(lessons.rows, zip(lessons.texts, column.cells, strict=True), strict=True))
        is_list = any(len(each or ()) > 1 for each in column.cells)
        convention = readers[column.heading].form.convention if column.heading in readers else ""
        for row, said in lessons.labels[column.heading].items():
            text, items = located.get(row, (None, None))
            values, spans = [], []
            for item in items or [said] * bool(said):
                found = items[item].spans if items else ()
                if len(found) and text:
                    spans.append(
                        with_own_marks(
                            text.text, int(text.starts[found[0][0]]), int(text.ends[found[0][1] - 1])
                        )
                    )
                values.append(
                    _typed(
                        item,
                        column.kind,
                        convention,
                        text.typed_at(*found[0], column.kind) if text and len(found) else (),
                    )
                )
            cell = FilledCell(
                Status.CHECKED, said or None, list(items) if items and is_list else None, values
            )
            if text and len(spans) < len(values):
                cell = cell.with_note("Not found in the document.")
            cells[row, column.heading] = quoting(cell, text, spans) if text and spans else cell
    return cells


def _typed(item: str, kind: str, convention: str, mentions: Iterable[Any]) -> Any:
    """The user's value, read so that it agrees with the document's."""
    if not kind or not (typed := parse_typed(item)):
        return item
    for mention in mentions:
        value, is_ambiguous = reading(mention, convention)
        if not is_ambiguous and value in typed.readings.values():
            return typed_form(value, item)
    value, is_ambiguous = reading(typed, "")
    return item if is_ambiguous else typed_form(value, item)


def _needless(
    table: FieldTable, origin: object, sources: Sequence[Source], lessons: Lessons
) -> dict[str, list[str]]:
    """By file, the fields that are checked in its only row."""
    known = FileNames((each.name for each in sources), origin)
    files = {row: known.find(name)[0] for row, name in table.names.items()}
    counts = Counter(files.values())
    fields = {
        file: [each for each, own in lessons.labels.items() if row in own]
        for row, file in files.items()
        if counts[file] == 1
    }
    return {file: own for file, own in fields.items() if own}


def _rows(
    table: FieldTable,
    origin: object,
    found: Sequence[FileCells],
    checked: Mapping[tuple[int, str], FilledCell],
    fields: Sequence[str],
) -> list[FilledRow]:
    by_file, rows = {each.file: each for each in found}, []
    names = FileNames(by_file, origin)
    headings = [
        each
        for each in table.headings
        if each in fields or any((name, each) in table.records for name in table.names.values())
    ]
    for row, name in table.names.items():
        file, problem = names.find(name)
        own = by_file.get(file) or FileCells("", {}, (Unreadable(name, problem),))
        note, cells = unread_note(own.unreadable) if own.unreadable else "", {}
        for heading in headings:
            guess = table.own_guess(row, heading)
            if (row, heading) in checked:
                cells[heading] = checked[row, heading]
            elif heading not in fields or table.is_locked(row, table.columns[heading]):
                cells |= {heading: _kept(guess)} if guess else {}
            elif guess or not text_of(table.lines[row][table.columns[heading]]):
                cell = own.cells.get(heading) or (
                    _kept(guess) if guess and guess.probability is not None else FilledCell(Status.UNSURE)
                )
                cell = cell.with_note(note)
                cells[heading] = cell.with_note(AFTER_MARK) if table.is_marked(row) else cell
        rows.append(FilledRow(row, name, file, cells, note))
    parts = Counter(
        name.replace("\\", "/").count("/") + 1
        for name in table.names.values()
        if not Path(name).is_absolute()
    )
    named = {each.file for each in rows}
    new = [each for each in found if each.file not in named]
    for row, own in zip(table.free_rows(fields), new, strict=False):
        name = names.short_name(own.file, parts.most_common(1)[0][0]) if parts else own.file
        note = unread_note(own.unreadable) if own.unreadable else ""
        cells = {
            heading: own.cells.get(heading, FilledCell(Status.UNSURE)).with_note(note) for heading in fields
        }
        rows.append(FilledRow(row, name, own.file, cells, note))
    return rows


def _kept(record: CellRecord) -> FilledCell:
    """An earlier guess that this run cannot make again."""
    guess = text_of(record.guess) or None
    values = [guess if record.shown is None or isinstance(record.shown, str) else record.shown] * bool(guess)
    probability = parse_typed(text_of(record.probability))
    chance = (
        float(next(iter(probability.readings.values()))) / (100 if probability.unit else 1)
        if probability
        else None
    )  # type: ignore[arg-type]
    return FilledCell(
        record.status, guess, None, values, "", chance, record.evidence, record.place, record.note
    )


def _with_proposals(rows: Sequence[FilledRow]) -> tuple[FilledRow, ...]:
    open_rows = [
        row for row in rows if row.file and any(each.status == Status.UNSURE for each in row.cells.values())
    ]
    cells = [
        [
            (1 if each.probability is None else each.probability, each.guess or "")
            for each in row.cells.values()
        ]
        for row in open_rows
    ]
    ranks = {
        open_rows[number].row: rank for rank, number in enumerate(worth_checking(cells, _ROWS_PROPOSED), 1)
    }
    return tuple(each._replace(check_next=ranks.get(each.row)) for each in rows)


def _paths(files: DocumentFiles, found: Sequence[FileCells], origin: object) -> tuple[str, ...] | None:
    """Those whose text the result holds. None if some of it came from no file."""
    paths = (
        files.index.sources if files.index else tuple({str(path_of(each.file).absolute()) for each in found})
    )
    if paths is None or not all(Path(each).exists() for each in paths):
        return None
    return *paths, *([str(origin)] if isinstance(origin, str | Path) else [])


def _digest(model: object) -> str:
    path = Path(model) if isinstance(model, str | Path) else None
    return str(
        (model, path.stat().st_mtime_ns)
        if path and path.is_file()
        else model
        if path
        else id(model) * (model is not None)
    )


def _words(text: FieldText, span: Any) -> str:
    return " ".join(text.text[text.starts[span[0]] : text.ends[span[1] - 1]].split())
