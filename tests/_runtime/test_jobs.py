import json
import os
from signal import SIGKILL

import pytest

from entityrank import Example, load_scorer, read_examples, write_examples
from entityrank.ranking.scorer import stream_rankings

pytestmark = pytest.mark.slow

KILLED_PARENT = """
import operator, os
from entityrank._runtime.workers import Workers

with Workers(3, jobs=2) as workers:
    print(list(workers.map(operator.mul, range(3))), flush=True)
    os.kill(os.getpid(), 9)
"""


def test_two_jobs_extract_the_same_table(cli, job, tmp_path, contents):
    cli(*job.extract(tmp_path / "table"), "--jobs", 2)
    assert contents(tmp_path / "table") == contents(job.table)


def test_two_jobs_predict_the_same_file(cli, job, tmp_path):
    cli(*job.predict(tmp_path / "out.jsonl"), "--jobs", 2)
    assert (tmp_path / "out.jsonl").read_bytes() == job.predictions.read_bytes()


def test_two_jobs_give_the_same_scores(cli, job):
    one, two = (
        json.loads(cli("evaluate", "word-distance", job.questions, "--json", "-j", n).out) for n in (1, 2)
    )
    assert one | {"seconds": 0} == two | {"seconds": 0}


def test_a_passage_past_spacys_million_characters(cli, chen, tmp_path):
    passage = "The harbourmaster acknowledged everything. " * 24_000 + "Then Ada sold the ship to Bo."
    write_examples(
        [Example(passage, "___ sold the ship.", candidates=["Ada", "Bo"])], tmp_path / "long.jsonl"
    )
    assert json.loads(cli("predict", chen.model, tmp_path / "long.jsonl", "--jobs", 2).out)["answer"] == "Ada"


def test_a_late_bad_record_is_reported_with_its_line(cli, job, tmp_path):
    lines = job.questions.read_text().splitlines()
    (tmp_path / "in.jsonl").write_text("\n".join([*lines, "{broken"]))
    finished = cli(
        "predict", "frequency", tmp_path / "in.jsonl", "--jobs", 2, "-o", tmp_path / "out", status=2
    )
    assert f"line {len(lines) + 1}" in finished.err
    assert not (tmp_path / "out").exists()


def test_a_killed_worker_is_reported(cli, job, tmp_path):
    job.arm(SIGKILL)
    assert "a worker process died" in cli(*job.predict(tmp_path / "out"), "--jobs", 2, status=1).err
    assert list(tmp_path.iterdir()) == []


def test_workers_end_with_a_killed_parent(spawn, tmp_path):
    parent = spawn("-c", KILLED_PARENT, env=os.environ | {"TMPDIR": str(tmp_path)})
    assert parent.communicate(timeout=120)[0] == "[0, 3, 6]\n"  # returns once no worker holds the pipe
    assert parent.returncode == -SIGKILL and list(tmp_path.glob("entityrank-*")) == []


def test_rankings_can_be_abandoned_without_a_warning(job, recwarn):
    rankings = stream_rankings(load_scorer("frequency"), read_examples(job.questions), jobs=2)
    assert next(rankings).answer == "@entity1"
    rankings.close()
    assert [str(warning.message) for warning in recwarn if "tasks" in str(warning.message)] == []
