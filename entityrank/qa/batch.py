"""Many questions, many files: each document is read once, and each model loaded once."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from entityrank._runtime.guard import check_outputs
from entityrank._runtime.progress import bar, log
from entityrank._runtime.workers import Workers, count_jobs, in_chunks
from entityrank.data.answers import is_right, wants_list
from entityrank.qa.answers import is_error_cell, is_yes_or_no
from entityrank.qa.ask import check_settings
from entityrank.qa.batch_result import Batch, Row
from entityrank.qa.defaults import MIN_PROBABILITY, PASSAGES
from entityrank.qa.fill import fill_table
from entityrank.qa.fill.cells import PLAIN_QUESTIONS, Asker, FilledCell, asked_cell, learnt_cell
from entityrank.qa.fill.file_names import NO_TEXT, FileNames, ReadFile, by_file
from entityrank.qa.fill.question_lists import Asked, as_field_table, read_question_list
from entityrank.qa.fill.result import Filled, cell_record
from entityrank.qa.index import Index, Sources, flattened, index_of, opened_index
from entityrank.qa.index.collection import Unreadable
from entityrank.qa.tally import Marked, tally
from entityrank.ranking.abstention import Status
from entityrank.ranking.fields import FieldRanker
from entityrank.ranking.load import load_scorer
from entityrank.ranking.scorer import Scorer
from entityrank.report.workbook import output_format

_CHUNK_QUESTIONS = 20


def batch(
    questions: Any,
    *documents: Sources | Index,
    each_file: bool = False,
    output: str | Path | None = None,
    model: str | Path | Scorer | None = None,
    min_probability: float = MIN_PROBABILITY,
    passages: int = PASSAGES,
    format: str | None = None,
    jobs: int = 1,
) -> Batch:
    """Answer many questions from documents, each as `ask` would.

    Parameters
    ----------
    questions : path, or iterable of str or mappings
        A text file with one a line; or a table with `question`, and optionally `file` and `answers`.
    *documents : paths, Documents, or one Index
        A file that cannot be read is named in its rows, and stops nothing.
    each_file : bool
        Put every question to every file, as `fill` does with no filled rows. Otherwise each goes to its `file`, or
        to all the documents together.
    output : str or Path, optional
        A `.csv`, `.xlsx` or `.jsonl` file to write.
    model, min_probability, passages, format : optional
        As for `ask`.
    jobs : int
        The processes that answer; -1 for one on each core.

    Returns
    -------
    Batch

    Examples
    --------
    >>> from entityrank import Document
    >>> leases = Document("mill", "Ann Lee signed the lease."), Document("ship", "Bo Roe signed the lease.")
    >>> [(row["file"], row["answer"]) for row in batch(["Who signed the lease?"], leases, each_file=True).answers]
    [('mill', 'Ann Lee'), ('ship', 'Bo Roe')]
    """
    check_settings(min_probability, 1, passages)
    sources, jobs = list(flattened(documents)), count_jobs(jobs)
    if output is not None and not each_file:
        output_format(output)
        check_outputs(
            [output], [each for each in (questions, *sources, model) if isinstance(each, str | Path)]
        )
    asked = read_question_list(questions)
    if each_file:
        table = as_field_table([each._replace(file="") for each in asked], "the list of questions")
        filled = fill_table(table, questions, sources, output, model, format, jobs, min_probability, passages)
        rows, marked = _scored(_each_cell(filled, asked, questions), min_probability)
        scores = tally(marked, min_probability) if marked else None
        return Batch(
            rows, scores, True, min_probability, filled.unreadable, filled._snapshot_note, None, filled
        )
    scorer = load_scorer(model) if isinstance(model, str | Path) else model
    index = opened_index(sources, format, lambda error: log.warning("%s", error))
    answerer = _Answerer(index, Asker(scorer, min_probability, passages, len(asked) > PLAIN_QUESTIONS))
    answered, unreadable = _answers(answerer, asked, questions, jobs)
    rows, marked = _scored(answered, min_probability)
    if 0 < len(marked) < len(rows):
        log.warning(
            "%s question(s) have no `answers` and are not scored; write [] where the text holds none",
            len(rows) - len(marked),
        )
    origins = index.sources and (
        *index.sources,
        *([str(questions)] if isinstance(questions, str | Path) else []),
    )
    scores = tally(marked, min_probability) if marked else None
    result = Batch(rows, scores, False, min_probability, unreadable, index.snapshot_note, origins)
    if output is not None:
        result.save(output)
    return result


class _Answered(NamedTuple):
    """`best` is the best candidate and its probability, however unlikely, which the scores need."""

    asked: Asked
    cell: FilledCell
    best: tuple[str | None, float] = (None, math.nan)


class _Answerer(NamedTuple):
    whole: Index
    asker: Asker

    def answer(self, task: tuple[list[int], list[Asked]]) -> list[_Answered]:
        """Some questions to the passages of one file, or without any to the whole index."""
        numbers, questions = task
        passages, cells = list(map(self.whole.passage, numbers)), {}
        learnt = FieldRanker.of(self.asker.model)
        read = ReadFile("", passages, ())
        if (
            passages
            and learnt
            and not read.too_long
            and (known := [each.question for each in questions if learnt.stage.knows(each.question)])
        ):
            text = read.text()  # a field is sought in the whole file, as it was learnt
            cells = {
                field: learnt_cell(text, guess)
                for field, guess in zip(known, learnt.guess(text, known), strict=True)
            }
        index = index_of(passages) if numbers else self.whole
        return [
            _of_cell(each, cells[each.question]) if each.question in cells else self._ask(each, index)
            for each in questions
        ]

    def _ask(self, asked: Asked, index: Index) -> _Answered:
        answers = self.asker.ask(asked.question, index)
        answered = _Answered(asked._replace(file=asked.file or answers.file or ""), asked_cell(answers))
        if not answers.ranking or is_yes_or_no(asked.question) or is_error_cell(answers.ranking):
            return answered
        return answered._replace(best=(answers.ranking[0].candidate, answers.ranking[0].probability))


def _of_cell(asked: Asked, cell: FilledCell) -> _Answered:
    return (
        _Answered(asked, cell, (cell.guess, cell.probability or 0.0))
        if cell.guess
        else _Answered(asked, cell)
    )


def _answers(
    answerer: _Answerer, questions: Sequence[Asked], origin: object, jobs: int
) -> tuple[list[_Answered], tuple[Unreadable, ...]]:
    files = answerer.whole.files if any(each.file for each in questions) else {}
    unread = by_file(answerer.whole.unreadable)
    unread |= {
        file: [Unreadable(file, NO_TEXT)]
        for file, numbers in files.items()
        if not numbers and file not in unread
    }
    names, answered, waiting = FileNames(files, origin), list[_Answered](), defaultdict[str, list[int]](list)
    for number, asked in enumerate(questions):
        file, problem = names.find(asked.file) if asked.file else ("", "")
        if problem:
            log.warning("%s: %s", asked.file, problem)
        elif not file or files[file]:
            waiting[file].append(number)
        answered.append(
            _Answered(
                asked._replace(file=file or asked.file), FilledCell(Status.UNSURE, note=problem or None)
            )
        )
    chunks = [
        (file, chunk) for file, numbers in waiting.items() for chunk in in_chunks(numbers, _CHUNK_QUESTIONS)
    ]
    tasks = ((files.get(file, []), [answered[number].asked for number in chunk]) for file, chunk in chunks)
    total = sum(map(len, waiting.values()))
    with Workers(answerer, max(min(jobs, len(chunks)), 1)) as workers, bar("Answering", total) as advance:
        for (_, chunk), found in zip(chunks, workers.map(_Answerer.answer, tasks), strict=True):
            for number, each in zip(chunk, found, strict=True):
                answered[number] = each
            advance(len(chunk))
    answered = [each._replace(cell=each.cell.beside(unread.get(each.asked.file, ()))) for each in answered]
    return answered, tuple(each for own in unread.values() for each in own)


def _each_cell(filled: Filled, questions: Sequence[Asked], origin: object) -> Iterator[_Answered]:
    """With the answers that the table expects of the cell's file."""
    if any(each.answers is not None and not each.file for each in questions):
        log.warning("With --each-file, `answers` count only in rows that name their `file`")
    names = FileNames((row.file for row in filled._filled), origin)
    own = {(each.question, names.find(each.file)[0]): each for each in questions if each.file}
    question_of = dict(
        zip(filled._table.headings[1:], dict.fromkeys(each.question for each in questions), strict=True)
    )
    for row in filled._filled:
        for heading, cell in row.cells.items():
            asked = own.get((question_of[heading], row.file), Asked(question_of[heading], "", None, {}))
            yield _of_cell(asked._replace(file=row.file), cell)


def _scored(answered: Iterable[_Answered], threshold: float) -> tuple[tuple[Row, ...], list[Marked]]:
    """Each row has the table's own columns, and a verdict if answers were expected."""
    rows, marked = [], []
    for asked, cell, (best, probability) in answered:
        row = {"question": asked.question, "file": asked.file or None, **cell_record(cell)}
        del row["value"]
        if asked.answers is not None:
            right = best is not None and is_right(best, asked.answers, wants_list(asked.extra))
            marked.append(Marked(probability, right, bool(asked.answers), asked.file))
            row |= {"expected": list(asked.answers), "verdict": marked[-1].verdict(threshold)}
        rows.append(
            row | {f"{name} (given)" if name in row else name: each for name, each in asked.extra.items()}
        )
    return tuple(rows), marked
