import os
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

# Standard output is buffered as a user's is, so that a fault can wait until the last flush.
BUFFERED = {"PYTHONUNBUFFERED": ""}
HEAVY = {
    "distributed",
    "joblib",
    "lightgbm",
    "numba",
    "numpy",
    "pandas",
    "pyarrow",
    "scipy",
    "sklearn",
    "spacy",
}


@pytest.mark.parametrize("command", [[], ["extract"]])
def test_help_imports_nothing_heavy(spawn, command):
    out, err = spawn("-X", "importtime", "-m", "entityrank", *command, "--help").communicate()
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in err.splitlines()}
    assert out.startswith("Usage: entityrank")
    assert "typer" in imported
    assert not imported & HEAVY


def test_output_piped_to_head_ends_quietly(spawn, job):
    process = spawn("-m", "entityrank", "predict", "frequency", job.questions, env=os.environ | BUFFERED)
    assert process.stdout.readline().startswith('{"id"')
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == ("", 1)


def test_short_output_to_a_closed_pipe_ends_quietly(spawn):
    reader, writer = os.pipe()
    os.close(reader)
    process = spawn("-m", "entityrank", "--version", stdout=writer, env=os.environ | BUFFERED)
    os.close(writer)
    assert (process.stderr.read(), process.wait()) == ("", 1)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_output_to_a_full_disk_is_one_line_of_error(spawn):
    with Path("/dev/full").open("w") as full:
        process = spawn("-m", "entityrank", "--version", stdout=full, env=os.environ | BUFFERED)
    (line,) = process.stderr.readlines()
    assert line.startswith("Error: No space left on device, for standard output") and process.wait() == 2


def test_an_ascii_locale_changes_no_answer(spawn, cli, tmp_path, monkeypatch):
    (tmp_path / "café.txt").write_bytes("Zoë Lée sold the café. Bob Roe left.".encode())
    arguments = "ask", "___ sold the café", tmp_path / "café.txt"
    for name, value in {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}.items():
        monkeypatch.setenv(name, value)
    out, err = spawn("-m", "entityrank", *arguments).communicate()
    assert "Answer: Zoë Lée" in out and out == cli(*arguments).out, err
