"""Plain text: a file is one document."""

from collections.abc import Iterator

from entityrank.data.example import Document
from entityrank.data.text_file import TextFile, composed


def recognises(file: TextFile) -> bool:
    return file.named or file.suffix in (".txt", ".text", ".rst") or (file.is_text and not file.suffix)


def read(file: TextFile) -> Iterator[Document]:
    for text in file.parse([(1, file.text())], composed):
        if text.strip():
            yield Document(file.name.stem, text.strip())
