"""One file's cells: from a learnt model where there is one, and otherwise by asking the column's heading."""

import json
import os
import re
from bisect import bisect_right
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

from entityrank._runtime.progress import bar, log
from entityrank._runtime.workers import Workers, in_chunks
from entityrank.candidates.field_text import FieldText
from entityrank.data.example import NOT_STATED, Span, find_blanks, guess_language
from entityrank.qa.answers import Answers
from entityrank.qa.ask import ask
from entityrank.qa.fill.file_names import DocumentFiles, ReadFile, Source
from entityrank.qa.fill.table import GUESS_MARK
from entityrank.qa.index import Index, index_of
from entityrank.qa.index.collection import Unreadable
from entityrank.ranking.abstention import Status
from entityrank.ranking.field_claims import FieldGuess
from entityrank.ranking.fields import FieldRanker
from entityrank.ranking.scorer import Scorer
from entityrank.text.typed_values import Value

Rankers = Sequence[tuple[FieldRanker, Sequence[str]]]  # each with the fields that it fills

NOT_READ = "Not read: "
PLAIN_QUESTIONS = 30  # fewer are answered sooner than numba loads
_LEAST_BESIDE_EMPTY = 0.3  # the probability of an asked guess, in a column that the checked rows leave empty
_CHUNK_FILES = 8
_EVIDENCE_TOKENS = 25  # on each side of a value
_OPENS_QUESTION = re.compile(r"(?i)(who|whom|whose|what|which|when|where|why|how)\b")


class FilledCell(NamedTuple):
    """`guess` is the best value whatever the status, and None for "not stated". `values` are its items, typed."""

    status: str
    guess: str | None = None
    items: Sequence[str] | None = None
    values: Sequence[Any] = ()
    unit: str = ""
    probability: float | None = None
    evidence: str | None = None
    place: str | None = None
    note: str | None = None

    def beside(self, unreadable: Sequence[Unreadable]) -> "FilledCell":
        """With what was not read of its file, where a value that seems absent may well be."""
        if not unreadable:
            return self
        return self._replace(status=Status.UNSURE if self.status == Status.ABSENT else self.status).with_note(
            unread_note(unreadable)
        )

    @property
    def shown(self) -> str:
        """As the terminal and a workbook have it."""
        if self.status == Status.UNSURE:
            return "" if self.probability is None else GUESS_MARK + (self.guess or NOT_STATED)
        return self.guess or NOT_STATED

    def with_note(self, note: str) -> "FilledCell":
        return self if note in (self.note or "") else self._replace(note=f"{self.note or ''} {note}".strip())


class FileCells(NamedTuple):
    file: str
    cells: dict[str, FilledCell]
    unreadable: tuple[Unreadable, ...]


class Asker(NamedTuple):
    """The settings of `ask`, the same in every process."""

    model: Scorer | None
    min_probability: float
    passages: int
    compiled: bool

    def ask(self, question: str, index: Index) -> Answers:
        return ask(question, index, top=1, **self._asdict())

    def cell(self, heading: str, index: Index, has_checked_rows: bool) -> FilledCell:
        """Checked rows that are empty in this column may mean that its value is rare, so less is then claimed."""
        cell = asked_cell(self.ask(as_question(heading), index))
        if not has_checked_rows:
            return cell
        if cell.guess and (cell.probability or 0) < _LEAST_BESIDE_EMPTY:
            cell = cell._replace(guess=None, items=None, values=(), note=f"The nearest is “{cell.guess}”.")
        return cell._replace(status=Status.UNSURE)


class Filler(NamedTuple):
    """`checked` has, by file, the fields that need no guess."""

    files: DocumentFiles
    models: Rankers
    asked: Sequence[str]
    asker: Asker
    checked: Mapping[str, Collection[str]]

    def fill_chunk(self, sources: Sequence[Source]) -> list[list[FileCells]]:
        return [list(map(self._fill, self.files.read(source))) for source in sources]

    def _fill(self, read: ReadFile) -> FileCells:
        cells, done = dict[str, FilledCell](), self.checked.get(read.file, ())
        unreadable = read.unreadable + (read.too_long if self.models else ())
        text = read.text() if read.passages and self.models and not read.too_long else None
        for model, fields in self.models:
            if text and (wanted := [each for each in fields if each not in done]):
                guesses = model.guess(text, wanted)
                cells |= {
                    field: learnt_cell(text, guess) for field, guess in zip(wanted, guesses, strict=True)
                }
        if read.passages and (wanted := [each for each in self.asked if each not in done]):
            index = index_of(read.passages)
            cells |= {field: self.asker.cell(field, index, bool(self.models)) for field in wanted}
        return FileCells(read.file, cells, unreadable)


def asked_cell(answers: Answers) -> FilledCell:
    cell = FilledCell(
        answers.status, probability=answers.no_answer_probability or 0.0, note=answers.note or None
    )
    if answers.status is Status.ABSENT:
        return cell
    best, guess = answers.ranking[0], answers.answer or answers.guess
    cell = cell._replace(
        evidence=best.evidence, place=best.place.removeprefix(best.file).lstrip(", ") or None
    )
    if not guess:  # a yes-or-no question
        return cell._replace(probability=None)
    items = list(best.items) if len(best.items) > 1 else None
    return cell._replace(guess=guess, items=items, values=items or [guess], probability=best.probability)


def as_question(heading: str) -> str:
    """
    >>> [as_question(each) for each in ("Monthly rent", "start_date", "Who pays")]
    ['What is the monthly rent?', 'What is the start date?', 'Who pays']
    """
    if heading.endswith(("?", "？")) or _OPENS_QUESTION.match(heading) or find_blanks(heading):
        return heading
    if guess_language(heading) == "zh":
        return f"{heading}是什么？"
    words = (
        word if word.isupper() else word.lower() for word in heading.replace("_", " ").rstrip(":").split()
    )
    return f"What is the {' '.join(words).removeprefix('the ')}?"


def unread_note(unreadable: Sequence[Unreadable]) -> str:
    return NOT_READ * bool(unreadable) + "; ".join(each.reason for each in unreadable)


def learnt_cell(text: FieldText, guess: FieldGuess) -> FilledCell:
    cell = FilledCell(guess.status, probability=guess.probability)
    if not guess.values:
        nearest = guess.nearest if guess.status == Status.UNSURE else None
        if nearest and nearest.mentions:
            return quoting(cell, text, nearest.mentions[:1]).with_note(f"The nearest is “{nearest.name}”.")
        return cell
    names = [each.name for each in guess.values]
    cell = cell._replace(
        guess="; ".join(names), items=names if guess.is_list else None, unit=guess.values[0].unit
    )
    cell = cell._replace(values=[typed_form(each.value, each.name) for each in guess.values])
    if any(each.is_ambiguous for each in guess.values):
        cell = cell.with_note("This can be read in two ways, and the checked rows do not tell which.")
    return quoting(cell, text, [each.mentions[0] for each in guess.values if each.mentions])


def typed_form(value: Value | None, text: str) -> Any:
    """A date, a number, or text. A number that a float would round stays text."""
    if isinstance(value, Decimal) and len(value.normalize().as_tuple().digits) <= 15:
        return int(value) if value == int(value) else float(value)
    return (
        value
        if isinstance(value, date)
        else text
        if value is None or isinstance(value, Decimal)
        else str(value)
    )


def quoting(cell: FilledCell, text: FieldText, spans: Sequence[Span]) -> FilledCell:
    quotes, places = zip(*(_quote(text, *span) for span in spans), strict=True)
    return cell._replace(
        evidence=" … ".join(dict.fromkeys(quotes)),
        place="; ".join(filter(None, dict.fromkeys(places))) or None,
    )


def _quote(text: FieldText, start: int, end: int) -> tuple[str, str]:
    """A value's sentence or row, or on a form its lines with their label; and its place."""
    first, last = text.ends.searchsorted(start, "right"), text.starts.searchsorted(end) - 1
    line, lines = text.line[[first, last]], text.line_starts
    low, high = text.sentence_starts[text.sentence[first]], text.sentence_starts[text.sentence[last] + 1]
    number = bisect_right(text.blocks, start, key=lambda block: block.end)
    blocks = text.blocks[number : number + 1]
    if (
        text.is_form_line(first)
        and text.is_form_line(last)
        and not any(each.kind == "cell" for each in blocks)
    ):
        low, high = lines[max(line[0] - (lines[line[0]] == first), 0)], lines[line[1] + 1]
    low, high = max(low, first - _EVIDENCE_TOKENS), min(high, last + _EVIDENCE_TOKENS + 1)
    quote = " ".join(text.text[text.starts[low] : text.ends[high - 1]].split())
    for block in blocks:
        at = next(block.parts([start, start]))
        places = [
            f"{name} {value}"
            for name in ("page", "slide", "sheet", "cell", "line")
            if (value := getattr(at, name))
        ]
        return quote, ", ".join(places or [f'under "{heading}"' for heading in at.headings[-1:]])
    return quote, ""


def fill_files(
    filler: Filler, sources: Sequence[Source], jobs: int, progress: "FillProgress | None"
) -> list[FileCells]:
    done = progress.earlier(sources) if progress else {}
    chunks = list(in_chunks((each for each in sources if each.name not in done), _CHUNK_FILES))
    with ExitStack() as stack:
        workers = stack.enter_context(Workers(filler, max(min(jobs, len(chunks)), 1)))
        advance = stack.enter_context(bar("Filling", sum(map(len, chunks))))
        for chunk, filled in zip(chunks, workers.map(Filler.fill_chunk, chunks), strict=True):
            for source, files in zip(chunk, filled, strict=True):
                done[source.name] = files
                if progress:
                    progress.add(source, files)
            advance(len(chunk))
    return [each for source in sources for each in done[source.name]]


class FillProgress:
    """The cells so far, in a private file beside the output, so that a run which was killed goes on from there.

    `settings` is a digest of all that the cells depend on but the files themselves.
    """

    def __init__(self, output: str | Path, settings: str) -> None:
        output = Path(output).expanduser()
        self._path, self._settings = output.with_name(f".{output.name}.progress"), settings

    def earlier(self, sources: Sequence[Source]) -> dict[str, list[FileCells]]:
        stamps = {source.name: source.stamp for source in sources}
        done = {name: files for name, stamp, files in self._entries() if stamps.get(name) == stamp}
        if done:
            log.info("Going on from an earlier run, which had done %s file(s)", f"{len(done):,}")
        else:
            self.remove()
        return done

    def add(self, source: Source, files: Sequence[FileCells]) -> None:
        line = json.dumps([self._settings, source.name, source.stamp, files], default=_as_json)
        with suppress(OSError), open(self._path, "a", opener=_private) as file:  # losing it costs only time
            file.write(f"\n{line}")

    def remove(self) -> None:
        with suppress(OSError):
            self._path.unlink()

    def _entries(self) -> Iterator[tuple[str, str, list[FileCells]]]:
        with suppress(OSError), self._path.open(errors="replace") as file:
            for line in file:
                with suppress(ValueError, TypeError):  # a line that the kill cut short
                    settings, name, stamp, files = json.loads(line, object_hook=_from_json)
                    if settings == self._settings:
                        yield (
                            name,
                            stamp,
                            [
                                FileCells(
                                    file,
                                    {field: FilledCell(*cell) for field, cell in cells.items()},
                                    tuple(unread),
                                )
                                for file, cells, unread in files
                            ],
                        )


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _as_json(value: date | Unreadable) -> dict[str, Any]:
    return {"": str(value) if isinstance(value, date) else [value.file, value.reason, value.pages]}


def _from_json(record: dict[str, Any]) -> Any:
    match record:
        case {"": str(day)}:
            return date.fromisoformat(day)
        case {"": [file, reason, pages]}:
            return Unreadable(file, reason, tuple(pages))
    return record
