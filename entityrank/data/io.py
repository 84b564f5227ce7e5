"""Stream questions or documents from files, folders and archives, and write JSON Lines."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any

from xopen import xopen

from entityrank._runtime.files import replacing_file
from entityrank._runtime.progress import log
from entityrank._runtime.sources import LEADS_OUT, Listed, SourceFile, file_or_members, source_files, walk
from entityrank._runtime.text_file import TextFile
from entityrank.data.example import Document, Example
from entityrank.data.fields import Columns, Renaming, wrong_type
from entityrank.data.formats import ANSWER_SUFFIXES, Format, Record, lambada, question_formats, triviaqa
from entityrank.data.formats.documents import DOCUMENT_FORMATS, SEARCHED_FORMATS
from entityrank.data.formats.structured import StructuredDocument, unread_cause
from entityrank.data.records import OnBad, example_to_record, rows_of, stream_examples
from entityrank.errors import InputError

_MOST_NOTICES = 5
_DATASETS_FILES = ("dataset_info.json", "dataset_dict.json", "state.json")  # Hugging Face's `save_to_disk`


def read_examples(
    *sources: Any,
    format: str | None = None,
    limit: int | None = None,
    on_bad: OnBad = None,
    columns: Columns = None,
) -> Iterator[Example]:
    """Read questions, one at a time.

    Parameters
    ----------
    *sources : path, or iterable of mappings
        Files, folders and archives, compressed or not; or records in memory, such as a data frame or a
        Hugging Face `Dataset`.
    format : str, optional
        Such as `jsonl`, `csv` or `lambada`. By default each file's format is recognised.
    limit : int, optional
        Stop after this many questions.
    on_bad : callable, optional
        Is given the `InputError` of each malformed record, which is then skipped. By default it is raised.
    columns : dict, optional
        Your name for each field, as in ``{"passage": "body", "candidates": ["first", "second"]}``.

    Returns
    -------
    iterator of Example
    """
    if limit is not None and limit < 0:
        raise InputError(f"the limit must be 0 or more questions, not {limit}")
    formats = question_formats(Renaming(columns))
    if sources and all(map(_holds_records, sources)):
        uses: dict[str, int] = {}
        rows = chain.from_iterable(map(rows_of, sources))
        found = stream_examples(map(lambada.example, rows) if format == "lambada" else rows, columns, on_bad)
        examples = (_with_unused_id(example, uses) for example in found)
    else:
        examples = (example for _, example in _read(sources, formats, format, on_bad, "question"))
    if limit is None:
        return examples
    return (example for _, example in zip(range(limit), examples, strict=False))


def _holds_records(source: Any) -> bool:
    first = source[0] if isinstance(source, list | tuple) and source else source
    is_collection = isinstance(source, Iterable) or hasattr(source, "__getitem__")
    return is_collection and not isinstance(first, str | bytes | PathLike)


def read_documents(
    *sources: str | Path, format: str | None = None, on_bad: OnBad = None
) -> Iterator[Document]:
    """Read unlabelled texts, one at a time, as their readers see them.

    Parameters
    ----------
    *sources : path
        Files, folders and archives, compressed or not.
    format : str, optional
        Such as `text`, `pdf`, `docx` or `story`. By default each file's format is recognised.
    on_bad : callable, optional
        Is given the `InputError` of each unreadable file or record, which is then skipped. By default it is raised.

    Returns
    -------
    iterator of Document
    """
    return (document for _, document in _read(sources, DOCUMENT_FORMATS, format, on_bad, "document"))


def read_searched(
    path: Path, name: str, format: str | None, on_unread: Callable[[str, InputError, bool, bool], None]
) -> Iterator[tuple[str, Document]]:
    """Yield all that a question may be about in one file or archive, with its place. Every field is read.

    `name` is the file's name in its folder, or empty if the user named it. `on_unread` is given a place, its
    error, whether the user named it, and whether it is faulty rather than in no known format.
    """
    raised: list[InputError] = []

    def report(place: str, is_named: bool, error: InputError, is_fault: bool = True) -> None:
        if raised:  # by `on_unread` itself, to stop the reading
            raise error
        raised.append(error)
        on_unread(place, error, is_named, is_fault)
        raised.clear()

    try:
        for each in file_or_members(path, name, readmes=True):
            on_bad = partial(report, each.place, each.named)
            file = TextFile(each, on_bad)
            try:
                if reader := _choose(
                    file, SEARCHED_FORMATS, format, "document", partial(on_bad, is_fault=False)
                ):
                    for document in reader.read(file):
                        attachment = document.attachment if isinstance(document, StructuredDocument) else ""
                        yield ", ".join(filter(None, [file.place, attachment])), document
            except InputError as error:
                on_bad(error)
    except InputError as error:
        report(str(path), not name, error)


def check_format(format: str | None, formats: Mapping[str, object], noun: str) -> None:
    if format is not None and format not in formats:
        raise InputError(f"{format!r} is not a {noun} format; choose from {', '.join(formats)}")


def _read(
    sources: tuple[str | Path, ...],
    formats: Mapping[str, Format[Record]],
    format: str | None,
    on_bad: OnBad,
    noun: str,
) -> Iterator[tuple[str, Record]]:
    check_format(format, formats, noun)
    found, passed_over = False, list[InputError]()

    def pass_over(error: InputError) -> None:
        passed_over.append(error)
        if len(passed_over) <= _MOST_NOTICES:
            log.warning("%s", error)

    for source in (paths := checked_paths(sources)):
        uses: dict[str, int] = {}
        files = _document_files(source, paths, pass_over) if noun == "document" else source_files(source)
        for source_file in files:
            if noun == "question" and not source_file.named and _holds_no_questions(source_file):
                continue
            file = TextFile(source_file, on_bad)
            if reader := _choose(file, formats, format, noun, pass_over):
                for record in reader.read(file):
                    found = True
                    yield file.place, _with_unused_id(record, uses)
    if len(passed_over) > _MOST_NOTICES:
        log.warning("Passed over %s more such files", f"{len(passed_over) - _MOST_NOTICES:,}")
    if not found:
        places = ", ".join(map(str, sources))
        raise InputError(
            f"{places}: no {noun} was found; give files in one of the formats {', '.join(formats)}"
        )


def _document_files(
    source: Path, given: list[Path], pass_over: Callable[[InputError], None]
) -> Iterator[SourceFile]:
    for name, kind, _ in walk(source, False, given) if source.is_dir() else [Listed("", "file")]:
        if kind == "outside":
            pass_over(InputError(f"{source / name}: {LEADS_OUT}"))
        elif kind != "folder":
            yield from file_or_members(source / name, name, readmes=False)


def _holds_no_questions(file: SourceFile) -> bool:
    return file.name.name in _DATASETS_FILES or bool(triviaqa.EVIDENCE.search(str(file.name)))


def checked_paths(sources: tuple[str | Path, ...]) -> list[Path]:
    """Check every source first, so that a mistyped last one does not cost the work on the others."""
    if not sources:
        raise InputError("there is nothing to read; give a file, folder or archive")
    for source in sources:
        if not isinstance(source, str | PathLike) or not source:
            raise wrong_type("each source", "a path, given as an argument of its own", source)
        if not Path(source).expanduser().exists():
            raise InputError(f"{source}: there is no such file or folder; check the path")
    return [Path(source).expanduser() for source in sources]


def _choose(
    file: TextFile,
    formats: Mapping[str, Format[Record]],
    format: str | None,
    noun: str,
    pass_over: Callable[[InputError], None],
) -> Format[Record] | None:
    """Return a file's format, or None for a file to pass over."""
    if file.suffix in ANSWER_SUFFIXES:
        return None
    options = [formats[format]] if format else (f for f in formats.values() if f.recognises(file))
    chosen = next(iter(options), None)
    if chosen and (file.is_text or chosen.binary):
        return chosen
    if file.is_text and not file.opening:
        return None
    if noun == "document" and (message := unread_cause(file.suffix)):
        file.reject(message) if file.named else pass_over(file.error(message))
    elif not file.is_text and (chosen or file.named):
        file.reject("this has NUL bytes, so it is not text; save it as plain UTF-8")
    elif file.named:
        file.reject(f"this is in no known {noun} format; name its format, one of {', '.join(formats)}")
    else:
        pass_over(
            file.error(f"passed over, since it is in no known {noun} format; if it is one, name it alone")
        )
    return None


def _with_unused_id(record: Record, uses: dict[str, int]) -> Record:
    id = record.id
    while id in uses:
        uses[record.id] += 1
        id = f"{record.id}#{uses[record.id]}"
    uses[id] = 1
    return record if id == record.id else replace(record, id=id)


def write_examples(examples: Iterable[Example], path: str | Path) -> int:
    """Write questions in the native format, JSON Lines.

    Parameters
    ----------
    examples : iterable of Example
    path : path
        Compressed if it ends in `.gz`, `.bz2`, `.xz` or `.zst`. The file appears whole or not at all.

    Returns
    -------
    int
        How many were written.
    """
    return write_json_lines(map(example_to_record, examples), path)


def write_json_lines(records: Iterable[Mapping[str, Any]], path: str | Path) -> int:
    """Write a record a line, and return how many. The file appears whole or not at all."""
    count = 0
    # Without threads, xopen leaves the time and the name out of a gzip header, so the bytes repeat.
    with replacing_file(path) as partial, xopen(partial, "wb", compresslevel=1, threads=0) as output:
        for record in records:
            output.write(
                json.dumps(record, ensure_ascii=False, default=str).encode(errors="backslashreplace") + b"\n"
            )
            count += 1
    return count
