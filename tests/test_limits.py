"""Input past a stated limit is refused under a memory cap, and odd input within it is answered."""

import gzip
import json
import lzma
import os
import resource
import tracemalloc
import zipfile

import pytest
import xlsxwriter

from entityrank import EntityRanker, Example, InputError, load_scorer, read_examples
from entityrank._runtime import limits
from entityrank._runtime.sources import HEAD_BYTES

# Reading alone, since the libraries that rank reserve more address space than they use.
READ = """
import sys, entityrank
try:
    for _ in entityrank.read_examples(sys.argv[1]): pass
except entityrank.InputError as error:
    print(error)
"""
GOOD = {"passage": "Ada sang. Bo danced.", "question": "___ danced."}


def line(**changes):
    return json.dumps(GOOD | changes).encode() + b"\n"


def zipped(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_BZIP2) as archive, archive.open("q.jsonl", "w") as member:
        member.writelines([b" " * 10**6] * 70)


FILES = {
    "limit of 2,000,000": lambda path: path.write_bytes(line(passage="Ada " * 500_001)),
    "limit of 5,000": lambda path: path.write_bytes(line(question="Who " * 2_000)),
    "20,001 candidates": lambda path: path.write_bytes(line(candidates=list(range(20_001)))),
    "limit of 20,000,000 characters": lambda path: path.write_bytes(gzip.compress(b"x" * 10**7) * 400),
    "nested too deeply": lambda path: path.write_bytes(b'{"passage": ' + b"[" * 10**6),
    "blank lines": lambda path: path.write_bytes(gzip.compress(line()) + gzip.compress(b"\n" * 10**7) * 400),
    "decompressed, this": lambda path: path.write_bytes(
        lzma.compress(line(passage="a" * 10**6) * 5, preset=0) * 800
    ),
    "decompress it first": zipped,
}


@pytest.mark.parametrize("message", FILES)
def test_a_file_past_a_limit_is_refused(spawn, tmp_path, message):
    FILES[message](tmp_path / "q.jsonl")
    cap = (500_000_000, 500_000_000)
    process = spawn(
        "-c", READ, tmp_path / "q.jsonl", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, cap)
    )
    out, err = process.communicate()
    assert message in out, err


def orders(path, count):
    rows = [
        ("Order", "Customer"),
        *((f"SO{n}", "Orla Penhale" if n == 7 else "Hal Quill") for n in range(count)),
    ]
    if path.suffix == ".xlsx":
        with xlsxwriter.Workbook(path) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row, book.add_format({"bold": not number}))
    else:
        line = "{},{}\n" if path.suffix == ".csv" else "{1} placed order {0}.\n"
        path.write_text("".join(line.format(*row) for row in rows))
    return path


@pytest.mark.parametrize("name", ["a.log", "a.csv", "a.xlsx"])
def test_a_document_may_be_far_longer_than_a_record(cli, tmp_path, monkeypatch, name):
    monkeypatch.setattr(limits, "MOST_RECORD_CHARACTERS", 1000)
    monkeypatch.setattr(limits, "MOST_MARKUP_BYTES", 10_000)
    cli("index", orders(tmp_path / name, 500), "-o", tmp_path / "index")
    record = json.loads(cli("ask", "Which customer placed order SO7?", tmp_path / "index", "--json").out)
    assert record["ranking"][0]["candidate"] == "Orla Penhale"


@pytest.mark.parametrize(
    ("name", "limit"),
    [
        ("a.log", "MOST_TEXT_CHARACTERS"),
        ("a.xlsx", "MOST_TEXT_CHARACTERS"),
        ("a.xlsx", "MOST_WORKBOOK_CELLS"),
        ("a.xlsx", "MOST_WORKBOOK_MARKUP_BYTES"),
    ],
)
def test_a_document_past_a_limit_is_refused(cli, tmp_path, monkeypatch, name, limit):
    monkeypatch.setattr(limits, limit, 900)
    finished = cli("index", orders(tmp_path / name, 500), "-o", tmp_path / "index", status=2)
    assert name in finished.err and "limit of 900" in " ".join(finished.err.split())
    assert not (tmp_path / "index").exists()


@pytest.mark.parametrize("name", ["a.pdf", "a.xlsx", "a.log"])
def test_a_huge_file_is_refused_from_its_size(cli, tmp_path, name):
    (path := tmp_path / name).write_text("filler\n" * (HEAD_BYTES // 6))
    os.truncate(path, 600_000_000)  # the rest takes no room on disk
    tracemalloc.start()
    try:
        finished = cli("index", path, "-o", tmp_path / "index", status=2)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert "the file is over the limit" in " ".join(finished.err.split())
    assert peak < 100_000_000


def test_a_model_that_expands_too_far_is_refused(tmp_path):
    zipped(tmp_path / "big.model")
    with pytest.raises(InputError, match="over the limit"):
        load_scorer(tmp_path / "big.model")


def test_too_many_entities_are_refused():
    example = Example(" ".join(f"@entity{number}" for number in range(20_001)), "___ left", tokenized=True)
    with pytest.raises(InputError, match="20,001 candidates"):
        load_scorer("frequency").rank([example])


def test_a_good_record_after_a_bad_one_in_the_same_process(tmp_path):
    ranker = EntityRanker.load("cnn")
    before = ranker.rank([GOOD])
    for bad in (GOOD | {"question": "___ met ___"}, GOOD | {"language": "xx"}):
        with pytest.raises(InputError):
            ranker.rank([bad, GOOD])
    (tmp_path / "q.jsonl").write_bytes(b"{broken\n" + line())
    assert ranker.rank(read_examples(tmp_path / "q.jsonl", on_bad=lambda _: None)) == before
