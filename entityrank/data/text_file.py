"""One input file as text, with errors that say where."""

import io
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from charset_normalizer import from_bytes

from entityrank.data.limits import MOST_BLANK_LINES, MOST_RECORD_CHARACTERS
from entityrank.data.sources import HEAD_BYTES, SourceFile, companions
from entityrank.errors import InputError

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_MAX_CHAOS = 1.0  # at the default, 0.2, a short line with curly quotes is not text
_OPENING_BYTES = 1 << 16

Line = tuple[int, str]
Raw = TypeVar("Raw")
Parsed = TypeVar("Parsed")


class TextFile:
    """A file that can be read once. Its `opening` lines, the first that are not blank, show its format."""

    def __init__(self, file: SourceFile, on_bad: Callable[[InputError], None] | None) -> None:
        self.place, self.name, self.named = file.place, file.name, file.named
        self.suffix = file.name.suffix.lower()
        self.limit = MOST_RECORD_CHARACTERS  # of one record; a reader of larger ones raises it
        self.head, self._stream, self._on_bad = file.head, file.stream, on_bad
        self._source = file
        matches = from_bytes(
            _whole_characters(file.head),
            cp_isolation=_ENCODINGS,
            threshold=_MAX_CHAOS,
            preemptive_behaviour=False,
        )
        # Not `best()`, which takes about one CNN story in 2,000 for Windows-1252 though it is sound UTF-8.
        match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
        self._encoding = match.encoding if match else "utf_8"
        start = file.head[:_OPENING_BYTES].decode(self._encoding, "replace").lstrip("\ufeff")
        self.is_text = match is not None and "\0" not in start
        self.opening = [line.strip() for line in start.splitlines() if line.strip()][:50]

    def lines(self) -> Iterator[Line]:
        """Yield every line with its number. Any kind of line ending becomes a newline."""
        text = io.TextIOWrapper(self._stream, self._encoding, errors="surrogateescape")
        number, last_filled = 1, 0
        try:
            while line := text.readline(self.limit + 1):
                self.check_size(len(line), number)
                if not line.isspace():
                    last_filled = number
                elif number - last_filled > MOST_BLANK_LINES:
                    raise self.error(
                        f"this is over the limit of {MOST_BLANK_LINES:,} blank lines in a row; remove them",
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

    def text(self) -> str:
        """Return the whole of a file that is one record."""
        text = io.StringIO()
        for number, line in self.lines():
            text.write(line)
            self.check_size(text.tell(), number)
        return text.getvalue()

    def companion(self, suffix: str) -> list[str] | None:
        """The filled lines of the file beside this one that has this suffix, if there is one."""
        for file in companions(self._source, suffix):
            return list(filter(str.strip, TextFile(file, None).text().split("\n")))
        return None

    def content(self, most_bytes: int) -> bytes:
        """Return the whole of a file that is not text."""
        content = self._stream.read(most_bytes + 1)
        if len(content) > most_bytes:
            raise self.error(f"the file is over the limit of {most_bytes:,} bytes; split it up")
        return content

    def check_size(self, characters: int, line: int) -> None:
        if characters > self.limit:
            raise self.error(f"the record is over the limit of {self.limit:,} characters; split it up", line)

    def error(self, message: str, line: int | None = None) -> InputError:
        return InputError(f"{self.place}{f', line {line}' if line else ''}: {message}")

    def reject(self, message: str, line: int | None = None) -> None:
        """Stop at something that cannot be read, unless the caller asked to hear of it and go on."""
        if self._on_bad is None:
            raise self.error(message, line) from None
        self._on_bad(self.error(message, line))

    def parse(self, records: Iterable[tuple[int, Raw]], parser: Callable[[Raw], Parsed]) -> Iterator[Parsed]:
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


def _whole_characters(head: bytes) -> bytes:
    """Cut a long file's head between characters: beside an ASCII byte for UTF-8, evenly for UTF-16."""
    if len(head) < HEAD_BYTES:
        return head
    return head[: (max(map(head.rfind, b'\n "')) + 1) // 2 * 2]
