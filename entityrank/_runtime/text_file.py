"""One input file as text, with errors that say where."""

import io
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TypeVar

from entityrank._runtime import limits
from entityrank._runtime.sources import HEAD_BYTES, SourceFile, neighbours
from entityrank.errors import InputError

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252", "gb18030")
_OPENING_BYTES = 1 << 16

Line = tuple[int, str]
Raw = TypeVar("Raw")
Parsed = TypeVar("Parsed")


class TextFile:
    """A file that can be read once. Its `opening` lines, the first that are not blank, show its format."""

    def __init__(self, file: SourceFile, on_bad: Callable[[InputError], None] | None) -> None:
        self.place, self.name, self.named = file.place, file.name, file.named
        self.suffix = file.name.suffix.lower()
        self.limit = limits.MOST_RECORD_CHARACTERS  # of one record; a reader of larger ones raises it
        self.head, self._stream, self.on_bad = file.head, file.stream, on_bad
        self._source = file
        self._encoding = "utf-8" if file.head.isascii() else _encoding(file.head)
        start = file.head[:_OPENING_BYTES].decode(self._encoding, "replace").lstrip("\ufeff")
        self.is_text = "\0" not in start
        self.opening = [line.strip() for line in start.splitlines() if line.strip()][:50]

    def lines(self) -> Iterator[Line]:
        """Yield every line with its number. Any kind of line ending becomes a newline."""
        # Damage becomes lone surrogates, which `composed` finds, so that only their record is lost.
        errors = "surrogatepass" if self._encoding in ("utf-16", "utf-32") else "surrogateescape"
        text = io.TextIOWrapper(self._stream, self._encoding, errors)
        number, last_filled = 1, 0
        try:
            while line := text.readline(self.limit + 1):
                self.check_size(len(line), number)
                if not line.isspace():
                    last_filled = number
                elif number - last_filled > limits.MOST_BLANK_LINES:
                    raise self.error(
                        f"this is over the limit of {limits.MOST_BLANK_LINES:,} blank lines in a row; remove them",
                        number,
                    )
                yield number, line.lstrip("\ufeff")  # files joined by `cat` have marks past line 1
                number += 1
        except UnicodeError as error:
            raise self.error(f"the text is damaged ({error}); save it again as UTF-8", number) from None

    def blocks(self, is_first: Callable[[str], bool], most: int) -> Iterator[tuple[int, list[str]]]:
        """Yield records of at most `most` stripped lines, each with the number of its first line.

        Blank lines are no guide, since they get lost or doubled, and stand in for missing answers.
        """
        start, block = 0, list[str]()
        for number, line in self.lines():
            if not (line := line.strip()):
                continue
            if block and (len(block) == most or is_first(line)):
                yield start, block
                block = []
            if not block:
                start = number
            block.append(line)
        if block:
            yield start, block

    def text(self, checked: bool = True) -> str:
        """Return the whole of a file. If `checked`, one with a damaged line is rejected there, and is empty."""
        text = io.StringIO()
        for number, line in self.lines():
            if checked and not line.isascii() and not list(self.parse([(number, line)], composed)):
                return ""
            text.write(line)
            self.check_size(text.tell(), number)
        return text.getvalue()

    def long_text(self) -> str:
        """Return the whole of a plain text, such as a log, which may be far larger than a record."""
        self.limit = limits.MOST_TEXT_CHARACTERS
        self.check_bytes(self.limit)
        return self.text()

    def neighbours(self, paths: Collection[str]) -> Callable[[str], str | None]:
        """A function that gives the text of one of these files, whose paths start from this one's folder."""
        found = neighbours(self._source, paths, lambda file: TextFile(file, None).text())
        return lambda path: next(found(path), None)

    def companion(self, suffix: str) -> list[str] | None:
        """The filled lines of the file beside this one that has this suffix, if there is one."""
        name = self.name.with_suffix(suffix).name
        text = self.neighbours([name])(name)
        return None if text is None else list(filter(str.strip, text.split("\n")))

    @contextmanager
    def seekable(self) -> Iterator[tuple[IO[bytes], int]]:
        """The file's bytes and their number. Those of a compressed file or an archive's member are in memory."""
        if path := self._plain_path():
            with path.open("rb") as stream:
                yield stream, path.stat().st_size
        else:
            content = self.content(limits.MOST_OBJECT_CHARACTERS)
            yield io.BytesIO(content), len(content)

    def content(self, most_bytes: int) -> bytes:
        """Return the whole of a file that is not text. One that is too large on disk is refused unread."""
        self.check_bytes(most_bytes)
        content = self._stream.read(most_bytes + 1)
        self.check_bytes(most_bytes, len(content))
        return content

    def check_bytes(self, most: int, size: int | None = None) -> None:
        if size is None:
            size = path.stat().st_size if (path := self._plain_path()) else 0
        if size > most:
            raise self.error(f"the file is over the limit of {most:,} bytes; split it up")

    def _plain_path(self) -> Path | None:
        """Where these very bytes lie on disk: not compressed, in an archive or in a pipe."""
        path = self._source.path
        if not path or self._source.is_member or not path.is_file():
            return None
        with path.open("rb") as stream:
            return path if stream.read(8) == self.head[:8] else None

    def check_size(self, characters: int, line: int) -> None:
        if characters > self.limit:
            raise self.error(f"the record is over the limit of {self.limit:,} characters; split it up", line)

    def where(self, line: int | str | None) -> str:
        """The place of a line, or of a part such as `row 3`. A whole place is returned as it is."""
        if isinstance(line, str):
            return line if line.startswith(self.place) else f"{self.place}, {line}"
        return f"{self.place}, line {line}" if line else self.place

    def error(self, message: str, line: int | str | None = None) -> InputError:
        return InputError(f"{self.where(line)}: {message}")

    def reject(self, message: str, line: int | str | None = None) -> None:
        """Stop at something that cannot be read, unless the caller asked to hear of it and go on."""
        if self.on_bad is None:
            raise self.error(message, line) from None
        self.on_bad(self.error(message, line))

    def parse(
        self, records: Iterable[tuple[int | str, Raw]], parser: Callable[[Raw], Parsed]
    ) -> Iterator[Parsed]:
        """Parse records that come with their line numbers, and reject those that raise an InputError."""
        for line, record in records:
            try:
                parsed = parser(record)
            except InputError as error:
                self.reject(str(error), line)
            else:
                yield parsed


def composed(text: str) -> str:
    """Return text with composed accents and no non-breaking spaces, having checked that it is Unicode."""
    if text.isascii():
        return text
    try:
        text.encode()
    except UnicodeEncodeError as error:
        before = text[max(0, error.start - 20) : error.start]
        raise InputError(
            f"the character after {before!r} is broken or in another encoding; save the file as UTF-8"
        ) from None
    return unicodedata.normalize("NFC", text).replace("\xa0", " ")


def unescaped(argument: str) -> str:
    """An argument or path as UTF-8, whose bytes Python escapes in an ASCII locale."""
    return argument.encode(errors="surrogateescape").decode(errors="replace")


def _encoding(head: bytes) -> str:
    from chardet import detect

    return (detect(head, max_bytes=HEAD_BYTES, include_encodings=_ENCODINGS)["encoding"] or "utf-8").lower()
