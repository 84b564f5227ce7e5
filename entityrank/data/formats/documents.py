"""The formats of unlabelled text, by name. A file has the first format in its table that recognises it."""

from functools import partial

from entityrank.data.example import Document
from entityrank.data.formats import Format, articles, json_lines, markup, pdf, plain_text, rows, story, table


class BinaryFormat(Format[Document]):
    """Its files need not be text."""


DOCUMENT_FORMATS: dict[str, Format[Document]] = {
    "pdf": BinaryFormat(pdf.recognises, pdf.read),
    "html": Format(markup.is_html, markup.read_html),
    "markdown": Format(markup.is_markdown, markup.read_markdown),
    "story": Format(story.recognises, story.read),
    "jsonl": Format(json_lines.recognises, articles.read_json_lines),
    "csv": Format(partial(table.recognises, fields=articles.FIELDS), articles.read_csv),
    "text": Format(plain_text.recognises, plain_text.read),
}

# A question can be about any field of a record, whatever its name.
SEARCHED_FORMATS: dict[str, Format[Document]] = DOCUMENT_FORMATS | {
    "jsonl": Format(json_lines.recognises, rows.read_json_lines),
    "csv": Format(rows.is_csv, rows.read_csv),
}
