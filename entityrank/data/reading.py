"""Stream questions or documents from files, folders and archives."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from entityrank.data.columns import Columns, Renaming
from entityrank.data.example import Document, Example
from entityrank.data.fields import wrong_type
from entityrank.data.formats import ANSWER_SUFFIXES, Format, Record, question_formats, triviaqa
from entityrank.data.formats.documents import DOCUMENT_FORMATS, SEARCHED_FORMATS, BinaryFormat
from entityrank.data.formats.rows import Row
from entityrank.data.records import OnBad, stream_examples
from entityrank.data.sources import SourceFile, source_files
from entityrank.data.text_file import TextFile
from entityrank.errors import InputError
from entityrank.progress import log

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
    if sources and all(isinstance(source, Iterable) and not _holds_paths(source) for source in sources):
        examples = (example for source in sources for example in stream_examples(source, columns, on_bad))
    else:
        examples = (example for _, example in _read(sources, formats, format, on_bad, "question"))
    if limit is None:
        return examples
    return (example for _, example in zip(range(limit), examples, strict=False))


def _holds_paths(source: Any) -> bool:
    first = source[0] if isinstance(source, list | tuple) and source else source
    return isinstance(first, str | bytes | PathLike)


def read_documents(
    *sources: str | Path, format: str | None = None, on_bad: OnBad = None
) -> Iterator[Document]:
    """Yield unlabelled texts as `read_examples` does questions.

    The formats are text, markdown, html, pdf, csv, jsonl and story.
    """
    return (document for _, document in _read(sources, DOCUMENT_FORMATS, format, on_bad, "document"))


def read_searched(
    *sources: str | Path, format: str | None = None, on_bad: OnBad = None
) -> Iterator[tuple[str, str, str]]:
    """Yield all that a question may be about: a file's place, the record in it if it has several, and the text.

    Unlike `read_documents`, this reads READMEs, and every field of a record.
    """
    for place, document in _read(sources, SEARCHED_FORMATS, format, on_bad, "document", readmes=True):
        yield place, document.id if isinstance(document, Row) else "", document.text


def _read(
    sources: tuple[str | Path, ...],
    formats: Mapping[str, Format[Record]],
    format: str | None,
    on_bad: OnBad,
    noun: str,
    readmes: bool = False,
) -> Iterator[tuple[str, Record]]:
    if format is not None and format not in formats:
        raise InputError(f"{format!r} is not a {noun} format; choose from {', '.join(formats)}")
    found, passed_over = False, list[str]()
    for source in _paths(sources):
        uses: dict[str, int] = {}
        for source_file in source_files(source, readmes):
            if noun == "question" and not source_file.named and _holds_no_questions(source_file):
                continue
            file = TextFile(source_file, on_bad)
            if reader := _choose(file, formats, format, noun, passed_over):
                for record in reader.read(file):
                    found = True
                    yield file.place, record if isinstance(record, Row) else _with_unused_id(record, uses)
    if len(passed_over) > _MOST_NOTICES:
        log.warning("Passed over %s more such files", f"{len(passed_over) - _MOST_NOTICES:,}")
    if not found:
        places = ", ".join(map(str, sources))
        raise InputError(
            f"{places}: no {noun} was found; give files in one of the formats {', '.join(formats)}"
        )


def _holds_no_questions(file: SourceFile) -> bool:
    return file.name.name in _DATASETS_FILES or bool(triviaqa.EVIDENCE.search(str(file.name)))


def _paths(sources: tuple[str | Path, ...]) -> list[Path]:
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
    passed_over: list[str],
) -> Format[Record] | None:
    """Return a file's format, or None for a file to pass over."""
    if file.suffix in ANSWER_SUFFIXES:
        return None
    options = [formats[format]] if format else (f for f in formats.values() if f.recognises(file))
    chosen = next(iter(options), None)
    if chosen and (file.is_text or chosen.binary or isinstance(chosen, BinaryFormat)):
        return chosen
    if file.is_text and not file.opening:
        return None
    if not file.is_text and (chosen or file.named):
        file.reject(
            "this has NUL bytes, or is not text in UTF-8, UTF-16 or Windows-1252; save it as plain UTF-8"
        )
    elif file.named:
        file.reject(f"this is in no known {noun} format; name its format, one of {', '.join(formats)}")
    else:
        passed_over.append(file.place)
        if len(passed_over) <= _MOST_NOTICES:
            log.warning("%s: passed over, since it is in no known %s format", file.place, noun)
    return None


def _with_unused_id(record: Record, uses: dict[str, int]) -> Record:
    id = record.id
    while id in uses:
        uses[record.id] += 1
        id = f"{record.id}#{uses[record.id]}"
    uses[id] = 1
    return record if id == record.id else replace(record, id=id)
