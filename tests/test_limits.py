"""Input past a stated limit is refused under a memory cap, and odd input within it is answered."""

import gzip
import json
import lzma
import resource
import zipfile

import pytest

from entityrank import EntityRanker, Example, InputError, load_scorer, read_examples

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
