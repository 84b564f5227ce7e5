import gzip
import io
import json
import tarfile
import tracemalloc
import zipfile

import pytest

from entityrank.data.io import read_examples
from entityrank.errors import InputError

KINDS = ["tar", "tar.gz", "tar.bz2", "tar.xz", "zip"]


def question(id, passage="Ada met Bo."):
    return json.dumps({"id": id, "passage": passage, "question": "___ met Bo."}).encode() + b"\n"


def archive(kind, members):
    output = io.BytesIO()
    if kind == "zip":
        with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as writer:
            for name, content in members.items():
                writer.writestr(name, content)
    else:
        with tarfile.open(fileobj=output, mode=f"w:{kind[4:]}") as writer:
            for name, content in members.items():
                member = tarfile.TarInfo(name)
                member.size = len(content)
                writer.addfile(member, io.BytesIO(content))
    return output.getvalue()


MEMBERS = {
    "set/a/é.jsonl": question("1"),
    "set/b.jsonl.gz": gzip.compress(question("2")),
    "set/c.jsonl": b"",
    "set/README.md": b"About these questions.",
    "set/.DS_Store": b"\0\0\0\1Bud1",
    "set/._b.jsonl": b"\0\5\x16\7",
    "__MACOSX/set/b.jsonl": b"\0\5\x16\7",
}


def ids(*sources, **options):
    return [example.id for example in read_examples(*sources, **options)]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("format", [None, "jsonl"])
def test_archive_with_clutter(save, caplog, kind, format):
    assert ids(save(f"set.{kind}", archive(kind, MEMBERS)), format=format) == ["1", "2"]
    assert not caplog.records


def test_folder_is_read_in_order_with_its_archives(save, tmp_path):
    save("z.tgz", archive("tar.gz", {"./z.jsonl": question("3")}))
    for name, content in reversed(MEMBERS.items()):
        save(name, content)
    assert ids(tmp_path) == ["1", "2", "3"]


def test_other_files_in_a_folder_get_a_warning(save, tmp_path, caplog):
    save("notes.txt", "To do: more questions.")
    save("q.jsonl", question("1"))
    assert ids(tmp_path) == ["1"]
    assert "notes.txt: passed over" in caplog.text


def test_download_that_a_browser_decompressed(save):
    assert ids(save("q.jsonl.gz", question("1"))) == ["1"]


@pytest.mark.parametrize("kind", KINDS)
def test_error_names_the_member(save, kind):
    path = save(f"set.{kind}", archive(kind, {"in/q.jsonl": question("1") + b"broken\n"}))
    with pytest.raises(InputError, match=rf"set\.{kind}, member in/q\.jsonl, line 2: "):
        ids(path)


@pytest.mark.parametrize(
    ("kind", "end"), [*((kind, -6) for kind in KINDS[1:]), *(("tar", end) for end in (550, 1024, 1100, 2048))]
)
def test_truncated_archive_is_never_skipped(save, kind, end):
    content = archive(kind, {"a.jsonl": question("1"), "b.jsonl": question("2")})
    with pytest.raises(InputError, match=rf"set\.{kind}.*cut short"):
        ids(save(f"set.{kind}", content[:end]), on_bad=lambda error: None)


def test_missing_source_is_found_before_any_is_read(save, tmp_path):
    with pytest.raises(InputError, match="absent: there is no such file"):
        next(read_examples(save("q.jsonl", question("1")), tmp_path / "absent"))


def test_memory_does_not_grow_with_the_text(save):
    path = save("q.jsonl.gz", gzip.compress(question("1", "Ada met Bo. " * 10_000) * 40, 1) * 10)
    tracemalloc.start()
    try:
        count = sum(1 for _ in read_examples(path))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert count == 400
    assert peak < 15_000_000  # of 48 MB read
