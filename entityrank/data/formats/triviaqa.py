"""TriviaQA (Joshi et al. 2017): a file in `qa/` names each question's documents, which are in `evidence/`."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from entityrank._runtime.text_file import TextFile
from entityrank.data.example import Example
from entityrank.data.fields import Renaming, as_objects
from entityrank.data.formats import arrow, json_lines, native
from entityrank.data.layouts import trivia_question
from entityrank.data.records import RecordParser
from entityrank.errors import InputError

EVIDENCE = re.compile(r"(^|/)evidence/(web|wikipedia)/")
_FOLDERS = {"EntityPages": "../evidence/wikipedia", "SearchResults": "../evidence/web"}


def recognises(file: TextFile) -> bool:
    return all(key in file.head for key in (b'"Data"', b'"QuestionId"', b'"Filename"'))


def read(renaming: Renaming, file: TextFile) -> Iterator[Example]:
    if arrow.recognises(file) or b'"Data"' not in file.head:
        return native.read(renaming, file)
    return RecordParser(renaming, file.on_bad).examples(
        record for _, whole in json_lines.records(file) for record in _records(file, whole)
    )


def _records(file: TextFile, whole: Any) -> Iterator[tuple[str, Any]]:
    """As in the official scoring, a web question is asked of each document, and a Wikipedia one of all at once."""
    try:
        entries = as_objects(whole.get("Data") if isinstance(whole, Mapping) else whole, "'Data'")
        documents = list(map(_documents, entries))
    except InputError as error:
        raise file.error(str(error)) from None
    text_of = file.neighbours({path for paths in documents for path in paths})
    for number, (entry, paths) in enumerate(zip(entries, documents, strict=True), 1):
        place, id = f"{file.place}, record {number}", entry.get("QuestionId")
        texts = {path: text_of(path) for path in paths}
        if missing := [path for path, text in texts.items() if text is None]:
            file.reject(f"record {number}: its document {missing[0]} is missing; keep evidence/ beside qa/")
        elif not texts:
            file.reject(f"record {number}: the question has no document; use the files in qa/")
        elif isinstance(whole, Mapping) and whole.get("Domain") == "Web":
            for path, name in paths.items():
                yield place, trivia_question(entry, [texts[path]], f"{id}--{name}")
        else:
            yield place, trivia_question(entry, list(texts.values()), id)


def _documents(entry: Mapping[str, Any]) -> dict[str, str]:
    """The names of a question's documents, by path."""
    named = (
        (folder, str(each.get("Filename")))
        for key, folder in _FOLDERS.items()
        for each in as_objects(entry.get(key, []), repr(key))
    )
    # A name that leads out of its folder is no document of the data set.
    return {f"{folder}/{name}": name for folder, name in named if ".." not in re.split(r"[/\\]", name)}
