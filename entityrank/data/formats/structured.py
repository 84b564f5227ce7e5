"""Documents whose blocks are known, and how a file and its attachments become them."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

from entityrank._runtime import limits
from entityrank._runtime.progress import log
from entityrank._runtime.sources import attached_files
from entityrank._runtime.text_file import TextFile, composed
from entityrank.data.example import Document
from entityrank.data.formats import Format
from entityrank.documents.blocks import NOTICE, Block, written_out
from entityrank.documents.mail import Attachment, Part
from entityrank.documents.package import MOST_NESTED_FILES
from entityrank.errors import InputError

MOST_ATTACHMENTS = 1000  # in one file, with those of the mail and archives within it
_DETACH = "save it as a file of its own"
_PICTURES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".gif", ".bmp", ".heic", ".webp")
_NEWER_FORMATS = {
    **dict.fromkeys((".doc", ".dot", ".pages", ".wpd"), ".docx"),
    **dict.fromkeys((".xlsb", ".numbers"), ".xlsx"),
    **dict.fromkeys((".ppt", ".pps", ".odp"), ".pptx"),
    **dict.fromkeys(_PICTURES, "text, by OCR"),
}


@dataclass(frozen=True, slots=True)
class StructuredDocument(Document):
    """A document with its `blocks`, which have their spans in its text.

    `notices` say what could not be read, and why. `attachment` is empty for a file itself, and otherwise says
    where in the file this is: `attachment a.pdf`, or `attachment fwd.eml, attachment a.pdf`.
    """

    blocks: Sequence[Block] = ()
    notices: tuple[Block, ...] = ()
    attachment: str = ""


class BlockFormat(NamedTuple):
    """A file has it by its suffix, or by how it starts. `parse` is given what `load` gives."""

    noun: str
    suffixes: str
    load: Callable[[TextFile], Any]
    parse: Callable[[Any], Iterable[Part]]
    start: bytes = b""  # a pattern
    binary: bool = True

    def recognises(self, file: TextFile) -> bool:
        return file.suffix in self.suffixes.split() or bool(self.start and re.match(self.start, file.head))

    def parts(self, file: TextFile) -> Iterator[Part]:
        yield from self.parse(self.load(file))


AnyFormat = BlockFormat | Format[Document]
Read = Callable[[], list[StructuredDocument]]


class DocumentReader:
    """Reads the `block_formats`. An attachment may have one of those, or of the `other_formats`."""

    def __init__(
        self, block_formats: Iterable[BlockFormat], other_formats: Mapping[str, Format[Document]]
    ) -> None:
        self._formats: list[AnyFormat] = [*block_formats, *other_formats.values()]

    def structured(self, format: BlockFormat, file: TextFile) -> Iterator[Document]:
        """A file's document, and then its attachments."""
        try:
            documents = _Reading(self._formats).documents(format, file)
        except InputError as error:
            file.reject(_cause(error, file.place))
        else:
            yield from documents

    def plain(self, format: BlockFormat, file: TextFile) -> Iterator[Document]:
        """The same as text alone, without navigation. What could not be read is logged."""
        for each in self.structured(format, file):
            assert isinstance(each, StructuredDocument)
            for notice in each.notices:
                log.warning("%s", _placed(notice, file.place, each.attachment))
            ends = (block.end for block in each.blocks if block.kind != "navigation")
            if text := each.text[: max(ends, default=0)] if each.blocks else each.text.strip():
                yield Document(f"{file.name.stem}, {each.attachment}" if each.attachment else each.id, text)


class _Reading:
    """One file that the user has. Its attachments share a limit on their number, and one on their text."""

    def __init__(self, formats: Sequence[AnyFormat]) -> None:
        self._formats, self._files, self._characters = formats, 0, 0

    def documents(self, format: AnyFormat | None, file: TextFile, depth: int = 0) -> list[StructuredDocument]:
        if isinstance(format, BlockFormat):
            documents = self._with_attachments(file.name.stem, format.noun, format.parts(file), depth)
            if file.opening and not documents:
                raise InputError("this holds no text; if it is pictures of text, run it through OCR first")
            return documents
        if format is None or not file.is_text:
            raise InputError(unread_cause(file.suffix) or "this is in no known document format")
        return [
            each if isinstance(each, StructuredDocument) else StructuredDocument(each.id, each.text)
            for each in format.read(file)
        ]

    def _with_attachments(
        self, id: str, noun: str, parts: Iterable[Part], depth: int
    ) -> list[StructuredDocument]:
        notices, attachments = list[Block](), list[Attachment]()
        try:
            text, blocks = written_out(_text_blocks(parts, notices, attachments))
        except (InputError, MemoryError):
            raise
        except Exception as error:  # damage surfaces as errors of many types, with no common base
            raise InputError(f"this is not {noun} that can be read ({error}); get a sound copy") from None
        if not text and notices:
            raise InputError(_placed(notices[0]))
        attached, uses = list[StructuredDocument](), Counter[str]()
        for name, content in attachments:
            uses[name] += 1
            place = f"attachment {name}" + f" ({uses[name]})" * (uses[name] > 1)
            with _noted(place, notices):
                for at, read in self._readers(place, name, content, depth + 1, notices):
                    if self._files > MOST_ATTACHMENTS:
                        break
                    with _noted(at, notices):
                        attached += self._within_limits(at, read, depth + 1)
        return (
            [StructuredDocument(id, text, blocks=blocks, notices=tuple(notices)), *attached] if text else []
        )

    def _readers(
        self, place: str, name: str, content: bytes | Iterable[Part], depth: int, notices: list[Block]
    ) -> Iterator[tuple[str, Read]]:
        """One for an attachment, or for each member if it is an archive."""
        if not isinstance(content, bytes):
            yield place, partial(self._with_attachments, name, "an e-mail", content, depth)
            return
        for source in attached_files(content, place, name):
            file = TextFile(source, lambda error: notices.append(Block(str(error), NOTICE)))
            format = next((each for each in self._formats if each.recognises(file)), None)
            yield file.place, partial(self.documents, format, file, depth)

    def _within_limits(self, place: str, read: Read, depth: int) -> list[StructuredDocument]:
        self._files += 1
        if self._files > MOST_ATTACHMENTS:
            raise InputError(
                f"this and the rest are over the limit of {MOST_ATTACHMENTS:,} attachments; {_DETACH}"
            )
        if depth > MOST_NESTED_FILES:
            raise InputError(f"this is over the limit of {MOST_NESTED_FILES} files within files; {_DETACH}")
        documents = read() if self._characters <= limits.MOST_TEXT_CHARACTERS else []
        self._characters += sum(len(each.text) for each in documents if not each.attachment)
        what = "with the other attachments, this"
        limits.check_count(self._characters, limits.MOST_TEXT_CHARACTERS, what, "characters or more", _DETACH)
        return [
            replace(each, attachment=f"{place}, {each.attachment}".removesuffix(", ")) for each in documents
        ]


def unread_cause(suffix: str) -> str:
    """Why a file of a well-known kind is not read, and what to do. Empty for other kinds."""
    if suffix in _PICTURES:
        return "this is a picture; if it is of text, run it through OCR first"
    return (
        f"{suffix} files are not read; save it as {_NEWER_FORMATS[suffix]}"
        if suffix in _NEWER_FORMATS
        else ""
    )


@contextmanager
def _noted(place: str, notices: list[Block]) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        notices.append(Block(f"{place}: {_cause(error, place)}", NOTICE))


def _text_blocks(
    parts: Iterable[Part], notices: list[Block], attachments: list[Attachment]
) -> Iterator[Block]:
    size = 0
    for part in parts:
        if isinstance(part, Attachment):
            attachments.append(part)
        elif part.kind == NOTICE:
            notices.append(part)
        else:
            size += len(part.text) + len(part.column)
            most = limits.MOST_TEXT_CHARACTERS if part.sheet else limits.MOST_RECORD_CHARACTERS
            limits.check_count(size, most, "this", "characters or more", "split it up")
            if part.text.isascii() and part.row.isascii() and part.column.isascii():
                yield part
            else:
                yield part._replace(
                    text=composed(part.text), row=composed(part.row), column=composed(part.column)
                )


def _cause(error: InputError, place: str) -> str:
    return str(error).removeprefix(place).lstrip(":, ")


def _placed(notice: Block, *within: str) -> str:
    places = [
        *within,
        *(f"{name} {at}" for name in ("page", "slide", "sheet") if (at := getattr(notice, name))),
    ]
    return ": ".join(filter(None, [", ".join(filter(None, places)), notice.text]))
