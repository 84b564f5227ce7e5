"""What `ask` returns."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from entityrank._runtime.permissions import derived_from
from entityrank.data.example import find_blanks
from entityrank.documents.spreadsheets import is_error_value
from entityrank.errors import printable
from entityrank.qa.index.collection import Unreadable
from entityrank.ranking.abstention import Status
from entityrank.report import elements
from entityrank.report.elements import Report, Section
from entityrank.report.highlights import Highlight
from entityrank.report.result import Result
from entityrank.report.terminal import render_text, terminal_width

ITEM_SEPARATOR = "; "
_LEAST_ABSENT = 0.7  # the chance that the text gives no answer, from which it is said not to
_CERTAIN = 0.98  # the same for a yes-or-no question, of which the score knows little
_INDENT = " " * 8
_GUESSES_SHOWN, _UNREAD_SHOWN = 3, 5
_LEAST_SHOWN = 0.005  # a probability
_YES_OR_NO = re.compile(
    r"(is|are|was|were|do|does|did|has|have|had|can|could|may|will|would|shall|should|must|wo|ca)(n['’]?t)? "
    r"(?!.*\b(or|what|which|who|whom|whose|where|why|how)\b)",
    re.IGNORECASE,
)


def is_yes_or_no(question: str) -> bool:
    """
    >>> [is_yes_or_no(each) for each in ("Is the rent due?", "Is it May or June?", "May 2020 sales")]
    [True, False, False]
    """
    return (
        bool(_YES_OR_NO.match(question))
        and not find_blanks(question)
        and not re.match(r"(?i)may \d", question)
    )


@dataclass(frozen=True)
class Answer:
    """A candidate, with the sentence that speaks most for it.

    `record` names the row of a CSV or JSON Lines file. `page`, `slide`, `sheet`, `cell` and `line` are None
    where the format has none, and `headings` are those above the mention. `start` and `end` are the
    mention's character offsets in the document's text. `score` is the ranker's, in that passage alone.
    `files` lists every file that adds to `probability`, the one that adds most first. `unreadable` has
    the parts of those files that were not read, and might say otherwise. A list has its values in `items`.
    """

    candidate: str
    score: float
    probability: float
    evidence: str
    file: str
    record: str | None
    page: int | None
    start: int
    end: int
    files: tuple[str, ...]
    _context: tuple[Highlight, ...] = field(repr=False)
    line: int | None = None
    slide: int | None = None
    sheet: str | None = None
    cell: str | None = None
    headings: tuple[str, ...] = ()
    unreadable: tuple[Unreadable, ...] = ()
    items: tuple[str, ...] = ()

    def beside(self, unreadable: Iterable[Unreadable]) -> "Answer":
        """This answer, with those of an index's unread parts that are in its files."""
        return replace(self, unreadable=tuple(each for each in unreadable if each.file in self.files))

    @property
    def place(self) -> str:
        """The file and where in it, such as `report.pdf, page 3`. Without a better place, the nearest heading."""
        names = ("page", "slide", "sheet", "cell", "line")
        places = [f"{name} {value}" for name in names if (value := getattr(self, name))]
        places = places or [f'under "{heading}"' for heading in self.headings[-1:] if not self.record]
        return ", ".join(filter(None, [self.file, self.record, *places]))

    def to_record(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")} | {
            "files": list(self.files),
            "headings": list(self.headings),
            "items": list(self.items),
            "unreadable": [each.to_record() for each in self.unreadable],
        }


def is_error_cell(ranking: Sequence[Answer]) -> bool:
    """The best candidate is what a spreadsheet shows in place of a value, such as #N/A."""
    return any(is_error_value(each.candidate) for each in ranking[:1])


@dataclass(frozen=True, repr=False)
class Answers(Result):
    """The candidates for one question, best first, and what is claimed of the best.

    `status` is `sure` if it reaches `min_probability`, and then `answer` has it, with a list's values in `items`.
    It is `absent` if the text does not seem to say. Otherwise it is `unsure`, and the best is only a `guess`.
    A yes-or-no question is never sure, and has evidence but no guess.
    `no_answer_probability` is the chance that the text gives no answer, or None if the model has no such score.
    `unreadable` has the `file`, `reason` and `pages` of each file, or part of one, that was left out.
    `snapshot` is the date of the text if it is from an index whose files are not on this machine.
    """

    id: str
    question: str
    model: str
    ranking: tuple[Answer, ...]
    no_answer_probability: float | None
    min_probability: float
    note: str
    unreadable: tuple[Unreadable, ...] = ()
    snapshot: str | None = None
    _sources: tuple[str, ...] | None = field(default=None, compare=False)

    _page = "answers.html"

    @property
    def status(self) -> Status:
        no_answer = self.no_answer_probability or 0
        if not self.ranking or is_error_cell(self.ranking):
            return Status.ABSENT
        if self._is_yes_or_no:
            return Status.ABSENT if no_answer > _CERTAIN else Status.UNSURE
        if self.ranking[0].probability >= self.min_probability:
            return Status.SURE
        return Status.ABSENT if no_answer >= _LEAST_ABSENT else Status.UNSURE

    @property
    def best(self) -> Answer | None:
        """The first of `ranking`, if it is sure."""
        return self.ranking[0] if self.status is Status.SURE else None

    @property
    def _quoted(self) -> Answer | None:
        """Where the evidence is."""
        return None if self.status is Status.ABSENT else self.ranking[0]

    @property
    def _is_yes_or_no(self) -> bool:
        return is_yes_or_no(self.question)

    @property
    def answer(self) -> str | None:
        return self.best.candidate if self.best else None

    @property
    def guess(self) -> str | None:
        is_guessed = self.status is Status.UNSURE and not self._is_yes_or_no
        return self.ranking[0].candidate if is_guessed else None

    @property
    def items(self) -> tuple[str, ...]:
        return self.best.items if self.best else ()

    @property
    def probability(self) -> float | None:
        """That of the answer, or of the guess."""
        return self.ranking[0].probability if self.answer or self.guess else None

    @property
    def evidence(self) -> str | None:
        return self._quoted.evidence if self._quoted else None

    @property
    def file(self) -> str | None:
        return self._quoted.file if self._quoted else None

    def to_record(self) -> dict[str, Any]:
        names = (
            "id",
            "question",
            "status",
            "answer",
            "guess",
            "probability",
            "evidence",
            "file",
            "no_answer_probability",
            "model",
            "note",
            "snapshot",
        )
        return {
            **{name: getattr(self, name) for name in names},
            "items": list(self.items),
            "ranking": [a.to_record() for a in self.ranking],
            "unreadable": [each.to_record() for each in self.unreadable],
        }

    def save_html(self, path: str | Path) -> None:
        """Write the answers as one web page, which has no reader whom the documents keep out.

        Parameters
        ----------
        path : str or Path
        """
        with derived_from(self._sources):
            super().save_html(path)

    @property
    def _also_unread(self) -> list[Unreadable]:
        """What is not shown beside an answer. Pages come first: their files look as if they had been read."""
        beside = {each for answer in self._shown for each in answer.unreadable}
        return sorted(
            (each for each in self.unreadable if each not in beside), key=lambda each: not each.pages
        )

    @property
    def _shown(self) -> list[Answer]:
        if self.status is Status.ABSENT:
            return []
        likely = [self.ranking[0], *(each for each in self.ranking[1:] if each.probability >= _LEAST_SHOWN)]
        if self._is_yes_or_no:
            return list({each.evidence: each for each in reversed(likely)}.values())[::-1][:_GUESSES_SHOWN]
        return likely if self.best else likely[:_GUESSES_SHOWN]

    def _report(self) -> Report:
        question = self.question
        for start, end in find_blanks(question):
            question = f"{question[:start]}_____{question[end:]}"
        rows = [
            (each.candidate, elements.share(each.probability, bar=True), each.place, each.evidence)
            for each in self._shown
        ]
        title, header = "Ranked answers", ["Answer", "Probability", "File", "Evidence"]
        if self._is_yes_or_no:
            sections = [Section("Evidence", "", header[2:], [row[2:] for row in rows])]
        elif self.best:
            sections = [Section(title, "", header, rows)]
        else:
            sections = [Section("Guesses to check", "", ["Guess", *header[1:]], rows)]
        if self.unreadable:
            sections.append(Section("Not read", "", ["File", "Reason"], list(map(tuple, self.unreadable))))
        return Report(question, list(self._summary()), sections)

    def _summary(self) -> Iterator[str]:
        if self.best:
            yield f"Answer: {self.best.candidate} ({self.best.probability:.1%})"
        elif self.status is Status.ABSENT:
            yield "Not stated."
        elif self.guess:
            yield f"Unsure. The best evidence is in {self.ranking[0].place}:"
            yield f"“{self.evidence}”"
            yield f"Guess, to be checked: {self.guess} ({self.probability:.1%})"
        if self.note:
            yield self.note

    def __repr__(self) -> str:
        """A list, since a table's narrow columns would break the paths and sentences."""
        whole = self._report()
        lines = [render_text(whole._replace(sections=[]))]
        if self._shown:
            lines += ["", whole.sections[0].title]
        named = set[Unreadable]()
        for each in self._shown:
            claim = (
                ""
                if self._is_yes_or_no
                else f"{each.probability:6.1%}  {'? ' * (not self.best)}{each.candidate}"
            )
            lines.append(printable(f"{claim}  [{each.place}]"))
            lines += _indented(each.evidence)
            for unread in (unread for unread in each.unreadable if unread not in named):
                lines.append(_INDENT + printable(f"Not read: {unread.file}: {unread.reason}"))
                named.add(unread)
        if others := self._also_unread:
            count = max(_UNREAD_SHOWN, sum(bool(each.pages) for each in others))
            lines += ["", "Not read, and so not searched"]
            lines += [_INDENT + printable(f"{each.file}: {each.reason}") for each in others[:count]]
            if others[count:]:
                lines.append(f"{_INDENT}{len(others) - count:,} more; `unreadable` in the JSON lists them")
        return "\n".join(lines)


def _indented(text: str) -> list[str]:
    return textwrap.wrap(
        printable(text),
        terminal_width(),
        initial_indent=_INDENT,
        subsequent_indent=_INDENT,
        break_on_hyphens=False,
    )
