import io
import struct
import zipfile

import pytest

from entityrank import read_documents
from entityrank.documents.blocks import written_out


@pytest.fixture(scope="session")
def paragraphs():
    """What the ranker would read of some blocks."""
    return lambda blocks: [" ".join(each.split()) for each in written_out(blocks).text.split("\n\n")]


@pytest.fixture(scope="session")
def zipped():
    def make(members):
        with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for name, text in members.items():
                archive.writestr(name, text)
        return content.getvalue()

    return make


@pytest.fixture
def read(tmp_path):
    """The paragraphs of a file's first document."""

    def saved_and_read(name, content):
        (tmp_path / name).write_bytes(content)
        return next(read_documents(tmp_path / name)).text.split("\n\n")

    return saved_and_read


@pytest.fixture(scope="session")
def compound_file():
    """Microsoft's container, from a dict of streams of under 4 kB and of folders, which are dicts too."""
    end, free = 0xFFFFFFFE, 0xFFFFFFFF

    def padded(content, size):
        return content + b"\0" * (-len(content) % size)

    def chain(start, count):
        return [*range(start + 1, start + count), end][:count]

    def make(members):
        entries, small, small_table = [["Root Entry", 5, free, free, 0, 0]], b"", []
        waiting = [(entries[0], members)]
        for folder, inside in waiting:
            folder[3] = len(entries)
            for name, content in inside.items():
                entries.append([name, 1, len(entries) + 1, free, 0, 0])
                if isinstance(content, dict):
                    waiting.append((entries[-1], content))
                else:
                    entries[-1][1], entries[-1][4:] = 2, [len(small_table), len(content)]
                    small_table += chain(len(small_table), len(padded(content, 64)) // 64)
                    small += padded(content, 64)
            entries[-1][2] = free
        entries[0][4:] = 2 + (len(entries) + 3) // 4, len(small)
        directory = b"".join(
            struct.pack("<64sHBBIII36xIQ", name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, free, *rest)
            for name, kind, *rest in entries
        )
        table = [
            0xFFFFFFFD,
            end,
            *chain(2, entries[0][4] - 2),
            *chain(entries[0][4], (len(small) + 511) // 512),
        ]
        header = struct.pack(
            "<Q16x5H6x10I", 0xE11AB1A1E011CFD0, 62, 3, 0xFFFE, 9, 6, 0, 1, 2, 0, 4096, 1, 1, end, 0, 0
        )
        tables = [header, *(struct.pack(f"<{len(each)}I", *each) for each in (table, small_table))]
        return (
            b"".join(each.ljust(512, b"\xff") for each in tables)
            + padded(directory, 512)
            + padded(small, 512)
        )

    return make
