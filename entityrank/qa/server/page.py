"""What `serve` shows in a browser: the answers, the reasons for one, and the file that it came from."""

import os
from base64 import b64encode
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from hashlib import sha256
from itertools import accumulate
from pathlib import Path
from typing import IO, Any, NamedTuple
from urllib.parse import urlencode

from entityrank._runtime.limits import MOST_QUESTION_CHARACTERS
from entityrank._runtime.text_file import unescaped
from entityrank.errors import InputError
from entityrank.qa.answers import Answer
from entityrank.qa.ask import Inquiry
from entityrank.qa.index import Index
from entityrank.qa.index.collection import Entry
from entityrank.qa.index.indexer import IndexBuilder
from entityrank.qa.server.reasons import reasons_for
from entityrank.report.elements import Report
from entityrank.report.html import render_html

# The one script that may run. After Back, the box has that page's question again; and typing replaces it.
_ON_SHOW = "document.forms[0].reset(); document.forms[0].q.select()"
POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; "
    f"script-src 'unsafe-hashes' 'sha256-{b64encode(sha256(_ON_SHOW.encode()).digest()).decode()}'"
)
_MOST_CHOICES = 500  # with more files, one is chosen from beside an answer
_PASSAGES_AROUND = 30


class NotServedError(InputError):
    """A request names something other than a served file."""


class ServedFile(NamedTuple):
    name: str
    entry: Entry
    passages: range


class ServedFiles:
    """The files that gave an index its text, by the names that its answers have. No other name reaches the disk."""

    def __init__(self, index: Index) -> None:
        self.index, self._collection = index, index._data.collection

    @cached_property
    def by_name(self) -> dict[str, ServedFile]:
        entries = self._collection.entries
        files = (
            ServedFile(unescaped(str(entry.path)), entry, range(stop - entry.passages, stop))
            for entry, stop in zip(entries, accumulate(each.passages for each in entries), strict=True)
            if entry.source and entry.passages
        )
        return {each.name: each for each in files}

    def holder(self, name: str) -> ServedFile | None:
        """The file of this name, or the archive or mail that holds it."""
        while name and name not in self.by_name:
            name = name.rpartition(", ")[0]
        return self.by_name.get(name)

    def named(self, name: str) -> ServedFile:
        if name not in self.by_name:
            raise NotServedError(f"{name} is not among the documents; it may have been moved or deleted")
        return self.by_name[name]

    def index_of(self, name: str) -> Index:
        """As if this file alone had been read."""
        file, builder = self.named(name), IndexBuilder(replace(self._collection, entries=[]), None)
        for number in file.passages:
            builder.add_passage(self.index.passage(number))
        builder.collection.entries.append(file.entry)
        return Index(builder.finished(), False, self.index.snapshot)

    def is_on_disk(self, file: ServedFile) -> bool:
        """Not so a snapshot's, nor a pipe, which has no times."""
        return not self.index.snapshot and len(file.entry.stamp) > 1

    def open(self, name: str) -> IO[bytes]:
        """The very file that was read: one put in its place since, such as a link, is refused."""
        file, refusal = self.named(name), NotServedError(f"{name} cannot be opened as it was read; ask again")
        if not self.is_on_disk(file):
            raise refusal
        try:
            stream = Path(self._collection.base, file.entry.path).open("rb")  # noqa: SIM115
        except OSError as error:
            raise refusal from error
        status = os.fstat(stream.fileno())
        if [status.st_size, status.st_mtime_ns] != file.entry.stamp[:2]:
            stream.close()
            raise refusal
        return stream


class Page:
    """Each view has the question box, holding `question`, and `file` if one was chosen."""

    def __init__(self, files: ServedFiles, question: str = "", file: str = "") -> None:
        self.files, self.question, self.file = files, question, file

    def home(self) -> str:
        index = self.files.index
        summary = [
            f"{index.documents:,} document(s). Ask a plain question, or leave a blank: ___ signed the lease.",
            *filter(None, [index.snapshot_note]),
            *(f"Not read: {each.file}: {each.reason}" for each in index.unreadable),
        ]
        return self.message("Ask your documents", summary)

    def message(self, title: str, lines: Sequence[str]) -> str:
        return self._render("report.html", report=Report(title, lines, []))

    def result(self, inquire: Callable[[], Inquiry], why: int | None) -> str:
        """The answers; or with `why`, the reasons for the one at that place among those shown."""
        try:
            inquiry = inquire()
        except InputError as error:
            return self.message("This question cannot be answered", [str(error)])
        answers = inquiry.answers
        values = {"report": answers._report(), "result": answers}
        if why is None or not 0 <= why < max(len(answers._shown), 1):
            return self._render("answers.html", **values)
        rank = answers.ranking.index(answers._shown[why]) if answers._shown else 0
        return self._render("reasons.html", reasons=reasons_for(inquiry, rank), **values)

    def source(self, name: str, record: str, start: int, end: int) -> str:
        """A document's text as it was read, around a marked stretch."""
        file = self.files.holder(name) or self.files.named(name)
        passages = (self.files.index._data.passage(number, with_blocks=False) for number in file.passages)
        own = [each for each in passages if (each.file, each.record) == (name, record)]
        if not own:
            raise NotServedError(f"{file.name} no longer holds that document; ask again")
        at = bisect_right(own, start, key=lambda each: each.start)
        shown = own[max(at - _PASSAGES_AROUND, 0) : at + _PASSAGES_AROUND]
        text = "".join(each.text for each in shown).replace("\f", "\n")
        start, end = (max(each - shown[0].start, 0) for each in (start, max(start, end)))
        return self._render(
            "source.html",
            report=Report(", ".join(filter(None, [name, record])), [], []),
            pieces=(text[:start], text[start:end], text[end:]),
            is_whole=len(shown) == len(own),
            download=self.files.is_on_disk(file) and _address("/file", name=file.name),
        )

    @property
    def choices(self) -> dict[str, str]:
        """The files that the box offers, each with a label that leaves out the folder of them all."""
        names = self.files.by_name
        if not 1 < len(names) <= _MOST_CHOICES:
            return {self.file: self.file} if self.file in names else {}
        shared = os.path.commonprefix(list(names)).rfind(os.sep) + 1  # noqa: RUF071
        return {name: name[shared:] for name in names}

    def link(self, **changes: Any) -> str:
        return _address("/", **{"q": self.question, "file": self.file} | changes)

    def link_to_source(self, answer: Answer) -> str:
        """A PDF opens at its page. Any other file is shown as text, since it could hold scripts."""
        if (file := self.files.holder(answer.file)) is None:
            return ""
        if file.name == answer.file and is_pdf(file.name) and self.files.is_on_disk(file):
            return f"{_address('/file', name=file.name)}#page={answer.page or 1}"
        place = {"name": answer.file, "record": answer.record, "start": answer.start, "end": answer.end}
        return f"{_address('/source', **place, q=self.question, file=self.file)}#place"

    def link_to_ask_only(self, answer: Answer) -> str:
        file = self.files.holder(answer.file)
        return self.link(file=file.name) if file and not self.file and len(self.files.by_name) > 1 else ""

    def _render(self, template: str, **values: Any) -> str:
        box = {"served": self, "most": MOST_QUESTION_CHARACTERS, "on_show": _ON_SHOW, "policy": POLICY}
        return render_html(template, whole_page=True, **box, **values)


def is_pdf(name: str) -> bool:
    return name.lower().endswith(".pdf")


def _address(path: str, **query: Any) -> str:
    given = {key: value for key, value in query.items() if value not in ("", None)}
    return f"{path}?{urlencode(given, errors='replace')}"
