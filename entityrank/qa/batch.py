"""Many questions, many files: each document is read once, and each model loaded once."""

import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from entityrank._runtime.guard import check_outputs
from entityrank._runtime.progress import bar, log
from entityrank._runtime.workers import Workers, count_jobs, in_chunks
from entityrank.qa.ask import MIN_PROBABILITY, PASSAGES, ask, check_settings, opened_index
from entityrank.qa.batch_result import Batch, Row, output_format
from entityrank.qa.file_names import Files, Placed
from entityrank.qa.index import Index
from entityrank.qa.indexer import Sources, flattened, index_of
from entityrank.qa.question_lists import read_question_list
from entityrank.qa.tally import Marked, is_right, tally
from entityrank.ranking.load import load_scorer
from entityrank.ranking.scorer import Scorer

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
        Put every question to every file. Otherwise each goes to its `file`, or to all the documents together.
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
    if output is not None:
        output_format(output)
        check_outputs(
            [output], [each for each in (questions, *sources, model) if isinstance(each, str | Path)]
        )
    asked = read_question_list(questions)
    scorer = load_scorer(model) if isinstance(model, str | Path) else model
    index = opened_index(sources, format, lambda error: log.warning("%s", error))
    files = Files(index, questions)
    placed = files.crossed(asked) if each_file else [files.placed(each) for each in asked]
    guesses = _guesses(_Answerer(index, scorer, passages), placed, files, jobs)
    rows, marked = zip(
        *(_row(*each, min_probability) for each in zip(placed, guesses, strict=True)), strict=True
    )
    known = [each for each in marked if each]
    if 0 < len(known) < len(rows) and not each_file:
        log.warning(
            "%s question(s) have no `answers` and are not scored; write [] where the text holds none",
            len(rows) - len(known),
        )
    result = Batch(
        rows, tally(known, min_probability) if known else None, each_file, min_probability, files.unreadable
    )
    if output is not None:
        result.save(output)
    return result


class _Guess(NamedTuple):
    """The best candidate, however unlikely."""

    answer: str | None = None
    probability: float = math.nan
    evidence: str | None = None
    file: str | None = None
    place: str | None = None
    note: str = ""


class _Answerer(NamedTuple):
    whole: Index
    scorer: Scorer | None
    passages: int

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker opens a saved index for itself."""
        stored = self.whole._stored
        return (_reopened, (stored.path, *self[1:])) if stored else (_Answerer, tuple(self))

    def guesses(self, task: tuple[list[int], list[str]]) -> list[_Guess]:
        """For some questions to the passages of one file, or without any to the whole index."""
        numbers, questions = task
        index = index_of(map(self.whole.passage, numbers)) if numbers else self.whole
        guesses = []
        for question in questions:
            answers = ask(
                question, index, model=self.scorer, min_probability=0, top=1, passages=self.passages
            )
            guess = _Guess(note=answers.note)
            for best in answers.ranking:
                place = best.place.removeprefix(best.file).lstrip(", ")
                chance = math.nan if answers.answer is None else best.probability
                guess = _Guess(answers.answer, chance, best.evidence, best.file, place or None, answers.note)
            guesses.append(guess)
        return guesses


def _reopened(folder: Path, scorer: Scorer | None, passages: int) -> _Answerer:
    return _Answerer(Index._opened(folder), scorer, passages)


def _guesses(answerer: _Answerer, placed: Sequence[Placed], files: Files, jobs: int) -> list[_Guess]:
    guesses, by_file = [_Guess(note=each.problem) for each in placed], defaultdict(list)
    for number, (asked, problem) in enumerate(placed):
        if not problem:
            by_file[asked.file].append(number)
    chunks = [
        (file, chunk) for file, numbers in by_file.items() for chunk in in_chunks(numbers, _CHUNK_QUESTIONS)
    ]
    tasks = (
        (files.passages[file] if file else [], [placed[n].asked.question for n in chunk])
        for file, chunk in chunks
    )
    total = sum(map(len, by_file.values()))
    with Workers(answerer, max(min(jobs, len(chunks)), 1)) as workers, bar("Answering", total) as advance:
        for (_, chunk), found in zip(chunks, workers.map(_Answerer.guesses, tasks), strict=True):
            for number, guess in zip(chunk, found, strict=True):
                guesses[number] = guess
            advance(len(chunk))
    return guesses


def _row(placed: Placed, guess: _Guess, threshold: float) -> tuple[Row, Marked | None]:
    asked, shown = placed.asked, guess
    if guess.probability < threshold:
        shown = _Guess(note=f"No answer found; the best guess is “{guess.answer}” ({guess.probability:.1%}).")
    row = {"question": asked.question, **shown._asdict()} | {
        "probability": None if shown.answer is None else shown.probability,
        "file": asked.file or shown.file,
        "note": shown.note or (None if shown.answer else "No answer found."),
    }
    marked = None
    if asked.answers is not None:
        right = guess.answer is not None and is_right(guess.answer, asked.answers)
        marked = Marked(guess.probability, right, bool(asked.answers), asked.file or guess.file or "")
        row |= {"expected": list(asked.answers), "verdict": marked.verdict(threshold)}
    return row | {
        f"{name} (given)" if name in row else name: value for name, value in asked.extra.items()
    }, marked
