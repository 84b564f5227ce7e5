"""Articles with their highlights, as JSON or CSV."""

from collections.abc import Iterator

from entityrank._runtime.hashes import text_hash
from entityrank._runtime.text_file import TextFile
from entityrank.data.example import Document
from entityrank.data.fields import Fields, as_list, as_text, cell_list
from entityrank.data.formats import native

FIELDS = Fields(
    required=("article",),
    may_be_empty=True,
    article=("text", "story", "document"),
    highlights=("highlight", "summary"),
    id=(),
)


def read_json_lines(file: TextFile) -> Iterator[Document]:
    return filter(None, file.parse(native.records(file, FIELDS, "json"), _document))


def read_csv(file: TextFile) -> Iterator[Document]:
    return filter(None, file.parse(native.records(file, FIELDS, "csv"), _document))


def _document(record: object) -> Document | None:
    values = FIELDS.values(record)
    if "article" not in values:
        return None  # exports of the CNN stories keep those with no body
    text = as_text(values["article"], "the article")
    highlights = tuple(
        as_text(line, "a highlight") for line in as_list(cell_list(values.get("highlights"), "\n"))
    )
    return Document(as_text(values.get("id", text_hash(text)), "the id"), text, highlights)
