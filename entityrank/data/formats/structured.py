"""Documents whose blocks are known, and how a file and its attachments become them."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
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

NEWER_FORMATS = {
    **dict.fromkeys((".doc", ".dot", ".pages", ".wpd"), ".docx"),
    **dict.fromkeys((".xlsb", ".numbers"), ".xlsx"),
    **dict.fromkeys((".ppt", ".pps", ".odp"), ".pptx"),
    **dict.fromkeys(
        (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".gif", ".bmp", ".heic", ".webp"), "text, by OCR"
    ),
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


class DocumentReader:
    """Reads the `block_formats`. An attachment may have one of those, or of the `other_formats`."""

    def __init__(
        self, block_formats: Iterable[BlockFormat], other_formats: Mapping[str, Format[Document]]
    ) -> None:
        self._formats = [*block_formats, *other_formats.values()]

    def structured(self, format: BlockFormat, file: TextFile) -> Iterator[Document]:
        """A file's document, and then its attachments."""
        try:
            documents = _Reading(self._formats).documents(format.noun, format.parts(file), file, depth=0)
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

    def __init__(self, formats: Sequence[BlockFormat | Format[Document]]) -> None:
        self._formats, self._files, self._characters = formats, 0, 0

    def documents(
        self, noun: str, parts: Iterable[Part], file: TextFile, depth: int
    ) -> list[StructuredDocument]:
        notices, attachments = list[Block](), list[Attachment]()
        try:
            text, blocks = written_out(_text_blocks(parts, notices, attachments))
        except (InputError, MemoryError):
            raise
        except Exception as error:  # damage surfaces as errors of many types, with no common base
            raise InputError(f"this is not {noun} that can be read ({error}); get a sound copy") from None
        attached, uses = list[StructuredDocument](), dict[str, int]()
        for each in attachments:
            uses[each.name] = uses.get(each.name, 0) + 1
            place = f"attachment {each.name}" + f" ({uses[each.name]})" * (uses[each.name] > 1)
            if self._files <= MOST_ATTACHMENTS:
                attached += self._attached(each, place, depth + 1, notices)
        if text:
            return [
                StructuredDocument(file.name.stem, text, blocks=blocks, notices=tuple(notices)),
                *attached,
            ]
        if notices:
            raise InputError(_placed(notices[0]))
        if file.opening:
            raise InputError("this holds no text; if it is pictures of text, run it through OCR first")
        return []

    def _attached(
        self, attachment: Attachment, place: str, depth: int, notices: list[Block]
    ) -> Iterator[StructuredDocument]:
        def report(error: InputError) -> None:
            notices.append(Block(str(error), NOTICE))

        content = attachment.content
        try:
            for source in attached_files(
                content if isinstance(content, bytes) else b"", place, attachment.name
            ):
                self._files += 1
                if self._files > MOST_ATTACHMENTS:
                    raise InputError(
                        f"{source.place}: this and the rest are over the limit of {MOST_ATTACHMENTS:,} "
                        "attachments; save them as files"
                    )
                file = TextFile(source, report)
                try:
                    for each in self._file_documents(
                        file, None if isinstance(content, bytes) else content, depth
                    ):
                        yield replace(each, attachment=", ".join(filter(None, [file.place, each.attachment])))
                except InputError as error:
                    file.reject(_cause(error, file.place))
        except InputError as error:
            report(error)

    def _file_documents(
        self, file: TextFile, parts: Iterable[Part] | None, depth: int
    ) -> Iterator[StructuredDocument]:
        if depth > MOST_NESTED_FILES:
            raise InputError(
                f"this is over the limit of {MOST_NESTED_FILES} files within files; save it as a file"
            )
        self._count("", file)
        format = next((each for each in self._formats if each.recognises(file)), None)
        if parts is not None:
            documents: Iterable[Document] = self.documents("an e-mail", parts, file, depth)
        elif isinstance(format, BlockFormat):
            documents = self.documents(format.noun, format.parts(file), file, depth)
        elif format and file.is_text:
            documents = format.read(file)
        elif newer := NEWER_FORMATS.get(file.suffix):
            raise InputError(f"{file.suffix} files are not read; save it as {newer}")
        else:
            raise InputError(
                "this is in no known document format; if it is one, save it as a file and name that"
            )
        for each in documents:
            document = (
                each if isinstance(each, StructuredDocument) else StructuredDocument(each.id, each.text)
            )
            if not document.attachment:  # which was counted when it was read
                self._count(document.text, file)
            yield document

    def _count(self, text: str, file: TextFile) -> None:
        self._characters += len(text)
        limits.check_count(
            self._characters,
            limits.MOST_TEXT_CHARACTERS,
            "with the other attachments, this",
            "characters",
            "save it as a file",
        )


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
            limits.check_count(size, limits.MOST_TEXT_CHARACTERS, "this", "characters or more", "split it up")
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
