"""Fill a table from its documents: learn each column from the checked rows, and guess the rest."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path, PureWindowsPath
from typing import Any

from entityrank._runtime.hashes import text_hash
from entityrank._runtime.workers import count_jobs
from entityrank.errors import InputError
from entityrank.qa.defaults import MIN_PROBABILITY, PASSAGES
from entityrank.qa.fill.cells import (
    PLAIN_QUESTIONS,
    Asker,
    FileCells,
    FilledCell,
    Filler,
    FillProgress,
    Rankers,
    fill_files,
    unread_note,
)
from entityrank.qa.fill.file_names import DocumentFiles, FileNames, Source, path_of
from entityrank.qa.fill.lessons import Lessons, lessons_of
from entityrank.qa.fill.output import FilledRow, check_destination
from entityrank.qa.fill.question_lists import read_field_table
from entityrank.qa.fill.result import ColumnReport, Filled
from entityrank.qa.fill.table import AFTER_MARK, GUESS_MARK, CellRecord, FieldTable, digest_of, text_of
from entityrank.qa.index import Index, Sources
from entityrank.qa.index.collection import Unreadable
from entityrank.ranking.abstention import Status
from entityrank.ranking.field_claims import worth_checking
from entityrank.ranking.fields import FieldRanker
from entityrank.ranking.load import load_scorer
from entityrank.ranking.scorer import Scorer

_ROWS_PROPOSED = 5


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
    saved = FieldRanker.of(scorer)
    if saved and not table.columns:  # a list of files takes the model's fields
        table = table.with_columns([each.heading for each in saved.stage.readers])
    lessons = lessons_of(
        table, origin, files, sources, list(filter(saved.stage.knows, table.columns)) if saved else ()
    )
    if not (fields := list(lessons.labels)):
        own = f" The values under {', '.join(lessons.own_columns)} are not in the documents." * bool(
            lessons.own_columns
        )
        raise InputError(
            f"{table.place} has no field to fill; beside `file`, head a column with a name or a question.{own}"
        )
    rankers = _rankers(lessons, saved)
    readers = {heading: ranker.stage.reader_for(heading) for ranker, own in rankers for heading in own}
    reports = [
        ColumnReport.of(readers[each])._replace(field=each)
        if each in readers
        else ColumnReport(each, "heading")
        for each in fields
    ]
    reports += [ColumnReport(each, "own") for each in lessons.own_columns]
    checked, not_found = lessons.checked_cells(readers), lessons.not_found()
    asked = [each for each in fields if each not in readers]
    asker = Asker(scorer, min_probability, passages, len(asked) * len(sources) > PLAIN_QUESTIONS)
    filler = Filler(files, rankers, asked, asker, _checked_fields(table, origin, sources, lessons))
    del lessons  # with the text of every checked row
    progress = None if output is None else FillProgress(output, _settings(filler, model, format))
    found = fill_files(filler, sources, jobs, progress)
    names = FileNames((each.file for each in found), origin)
    rows = _table_rows(table, names, found, checked, fields)
    rows += _new_rows(table, names, found, {each.file for each in rows}, fields)
    unreadable, note = tuple(each for file in found for each in file.unreadable), files.snapshot_note
    result = Filled(
        table,
        _with_proposals(rows),
        tuple(reports),
        not_found,
        unreadable,
        note,
        origin,
        _paths(files, found, origin),
    )
    if output is not None and progress:
        result.save(output)
        progress.remove()
    return result


def _rankers(lessons: Lessons, saved: FieldRanker | None) -> Rankers:
    """A saved model keeps each field of which it has seen as many rows as the table has checked."""
    kept = [
        heading
        for heading, cells in lessons.labels.items()
        if saved
        and saved.stage.knows(heading)
        and saved.stage.reader_for(heading).record["rows"] >= len(cells)
    ]
    rankers = [(saved, kept)] if saved and kept else []
    if columns := [each for each in lessons.learnable() if each.heading not in kept]:
        rankers.append((FieldRanker.fit(lessons.texts, columns), [each.heading for each in columns]))
    return rankers


def _checked_fields(
    table: FieldTable, origin: object, sources: Sequence[Source], lessons: Lessons
) -> dict[str, list[str]]:
    """By file, the fields that are checked in its only row."""
    names = FileNames((each.name for each in sources), origin)
    files = {row: names.find(name)[0] for row, name in table.names.items()}
    counts, checked = Counter(files.values()), defaultdict(list)
    for heading, cells in lessons.labels.items():
        for row in (each for each in cells if counts[files[each]] == 1):
            checked[files[row]].append(heading)
    return dict(checked)


def _settings(filler: Filler, model: object, format: str | None) -> str:
    """A digest of all that a file's cells depend on, but for the file."""
    is_file = isinstance(model, str | Path) and Path(model).is_file()
    models = [
        digest_of(Path(str(model))) if is_file else str(model) if isinstance(model, str | None) else id(model)
    ]
    models += [each.model.featurizer.fingerprint for each, _ in filler.models]
    return text_hash(
        str([version("entityrank"), models, filler.asked, filler.asker[1:], filler.checked, format])
    )


def _table_rows(
    table: FieldTable,
    names: FileNames,
    found: Sequence[FileCells],
    checked: Mapping[tuple[int, str], FilledCell],
    fields: Sequence[str],
) -> list[FilledRow]:
    """A guess that this run does not make again keeps its record, or the next would take it for the user's."""
    by_file, rows, recorded = (
        {each.file: each for each in found},
        [],
        {heading for _, heading in table.records},
    )
    for row, name in table.names.items():
        file, problem = names.find(name)
        own = by_file.get(file) or FileCells("", {}, (Unreadable(name, problem),))
        cells = {}
        for heading in (each for each in table.headings if each in fields or each in recorded):
            record, column = table.own_guess(row, heading), table.headings.index(heading)
            if (row, heading) in checked:
                cells[heading] = checked[row, heading]
            elif heading not in fields or table.is_locked(row, column):
                cells |= {heading: _recorded(record)} if record else {}
            elif record or not text_of(table.lines[row][column]):
                cell = own.cells.get(heading) or (_recorded(record) if record else FilledCell(Status.UNSURE))
                cell = cell.beside(own.unreadable)
                cells[heading] = cell.with_note(AFTER_MARK) if table.is_marked(row) else cell
        rows.append(FilledRow(row, name, file, cells, unread_note(own.unreadable)))
    return rows


def _new_rows(
    table: FieldTable,
    names: FileNames,
    found: Sequence[FileCells],
    named: Collection[str],
    fields: Sequence[str],
) -> list[FilledRow]:
    """A new file is named with as much of its path as the user's are."""
    paths = [PureWindowsPath(name) for name in table.names.values()]
    parts = Counter(len(each.parts) for each in paths if not each.root).most_common(1)
    new, blank = (each for each in found if each.file not in named), FilledCell(Status.UNSURE)
    return [
        FilledRow(
            row,
            names.short_name(file, parts[0][0]) if parts else file,
            file,
            {heading: cells.get(heading, blank).beside(unreadable) for heading in fields},
            unread_note(unreadable),
        )
        for row, (file, cells, unreadable) in zip(table.free_rows(fields), new, strict=False)
    ]


def _recorded(record: CellRecord) -> FilledCell:
    guess, probability = text_of(record.guess) or None, None
    with suppress(ValueError):  # a spreadsheet may have saved it as a percentage, or with a decimal comma
        said = text_of(record.probability).replace(",", ".")
        probability = float(said.removesuffix("%")) / (100 if said.endswith("%") else 1)
    values = [guess if isinstance(record.shown, str | None) else record.shown] * bool(guess)
    return FilledCell(
        record.status, guess, None, values, "", probability, record.evidence, record.place, record.note
    )


def _with_proposals(rows: Sequence[FilledRow]) -> tuple[FilledRow, ...]:
    doubted = [
        row
        for row in rows
        if row.file and any(each.shown.startswith(GUESS_MARK) for each in row.cells.values())
    ]
    cells = [
        [
            (1 if each.probability is None else each.probability, each.guess or "")
            for each in row.cells.values()
        ]
        for row in doubted
    ]
    ranks = {
        doubted[number].row: rank for rank, number in enumerate(worth_checking(cells, _ROWS_PROPOSED), 1)
    }
    return tuple(each._replace(check_next=ranks.get(each.row)) for each in rows)


def _paths(files: DocumentFiles, found: Sequence[FileCells], origin: object) -> tuple[str, ...] | None:
    """Those whose text the result holds. None if some of it came from no file."""
    read = (str(path_of(each.file).absolute()) for each in found if each.cells or not each.unreadable)
    paths = files.index.sources if files.index else tuple(set(read))
    if paths is None or not all(Path(each).exists() for each in paths):
        return None
    return *paths, *([str(origin)] if isinstance(origin, str | Path) else [])
