"""A CNN or Daily Mail `.story` file: the article, then an `@highlight` block for each highlight."""

import re
from collections.abc import Iterator

from entityrank._runtime.text_file import TextFile, composed
from entityrank.data.example import Document

_HIGHLIGHT = re.compile(r"^[^\S\n]*@ ?highlight[^\S\n]*$", re.MULTILINE)


def recognises(file: TextFile) -> bool:
    return file.suffix == ".story" or "@highlight" in file.opening


def read(file: TextFile) -> Iterator[Document]:
    for text in file.parse([(1, file.text())], composed):
        body, *blocks = _HIGHLIGHT.split(text)
        if body.strip():  # some official stories have only highlights
            highlights = tuple(" ".join(block.split()) for block in blocks if block.strip())
            yield Document(file.name.stem, body.strip(), highlights)
