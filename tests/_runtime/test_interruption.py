"""A command that is cut short leaves no half-written output and never damages an earlier one."""

import errno
import shutil
import zipfile
from signal import SIGINT, SIGKILL, SIGTERM, default_int_handler, signal

import pytest

from entityrank import InputError, extract

pytestmark = pytest.mark.slow

RESUMING = "Resuming: 1 of 2 shards are done"


@pytest.fixture(autouse=True)
def interruptible():
    """A test run in the background inherits an ignored SIGINT, and would pass that on."""
    before = signal(SIGINT, default_int_handler)
    yield
    signal(SIGINT, before)


@pytest.mark.parametrize("number", [SIGINT, SIGTERM])
def test_predict_removes_its_unfinished_file(cli, job, tmp_path, contents, number):
    (tmp_path / "out.jsonl").write_text("earlier")
    job.arm(number)
    assert cli(*job.predict(tmp_path / "out.jsonl"), status=128 + number).err.strip() == ""
    assert contents(tmp_path) == {"out.jsonl": b"earlier"}


def test_a_killed_predict_keeps_the_earlier_file(spawn, job, tmp_path):
    (tmp_path / "out.jsonl").write_text("earlier")
    job.arm(SIGKILL)
    assert spawn("-m", "entityrank", *job.predict(tmp_path / "out.jsonl")).wait() == -SIGKILL
    assert (tmp_path / "out.jsonl").read_text() == "earlier"
    assert [path.name for path in tmp_path.iterdir() if not path.name.startswith(".")] == ["out.jsonl"]


def test_a_full_disk_keeps_the_earlier_model(cli, job, tmp_path, monkeypatch, contents):
    def no_space(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / "model").write_text("earlier")
    monkeypatch.setattr(zipfile.ZipFile, "writestr", no_space)
    finished = cli("train", job.table, "--trees", 3, "-o", tmp_path / "model", status=2)
    assert f"{tmp_path / 'model'}: No space left" in finished.err
    assert contents(tmp_path) == {"model": b"earlier"}


@pytest.mark.parametrize("number", [SIGINT, SIGTERM, SIGKILL])
def test_extract_keeps_the_earlier_table_and_resumes(cli, spawn, job, chen, tmp_path, contents, number):
    table = shutil.copytree(chen.table, tmp_path / "table")
    job.arm(number)
    if number == SIGKILL:
        assert spawn("-m", "entityrank", *job.extract(table)).wait() == -SIGKILL
    else:
        cli(*job.extract(table), status=128 + number)
    assert contents(table) == contents(chen.table)

    assert RESUMING in cli(*job.extract(table)).err
    assert contents(table) == contents(job.table)
    assert list(tmp_path.iterdir()) == [table]


@pytest.mark.parametrize(
    "change", ["--seed 1", "--valid-fraction 0.2", "--features position", "input", "template"]
)
def test_extract_starts_over_after_a_change(cli, job, tmp_path, contents, change):
    own = shutil.copytree(job.questions.parent, tmp_path / "job")
    job = job._make(own / path.name for path in job)
    job.arm(SIGTERM)
    cli(*job.extract(tmp_path / "table"), status=128 + SIGTERM)
    assert not (tmp_path / "table").exists()

    edits = {
        "input": (job.questions, "sang 3 songs", "sang 3 old songs"),
        "template": (own / "tripwire.py", "[0]", "[1]"),
    }
    if change in edits:
        path, old, new = edits[change]
        path.write_text(path.read_text().replace(old, new))
    options = [] if change in edits else change.split()
    assert RESUMING not in cli(*job.extract(tmp_path / "table"), *options).err
    cli(*job.extract(tmp_path / "fresh"), *options)
    assert contents(tmp_path / "table") == contents(tmp_path / "fresh") != contents(job.table)


def test_an_earlier_table_that_a_kill_left_moved_aside_comes_back(chen, tmp_path, contents):
    shutil.copytree(chen.table, tmp_path / ".table.partial" / "earlier")
    with pytest.raises(InputError, match="no questions"):
        extract([], tmp_path / "table", features="frequency")
    assert contents(tmp_path / "table") == contents(chen.table)
