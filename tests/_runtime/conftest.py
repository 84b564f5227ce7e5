from pathlib import Path
from typing import NamedTuple

import pytest

from entityrank import Example, write_examples
from entityrank.features.chunks import CHUNK_QUESTIONS

# A process that signals itself at a set question is stopped at the same point in every run.
TRIPWIRE = """
import os
from pathlib import Path


def tripwire(case):
    if case.question.text.endswith("trips"):
        armed = Path(__file__).with_name("armed")
        try:
            number = int(armed.read_text())
            armed.unlink()
        except FileNotFoundError:
            pass
        else:
            os.kill(os.getpid(), number)
    return [0] * case.size
"""


class Job(NamedTuple):
    """Two shards of questions, what an unbroken run makes of them, and a template that can break a run."""

    questions: Path
    features: Path
    table: Path
    model: Path
    predictions: Path
    armed: Path

    def arm(self, signal):
        """The next process to reach the second shard sends itself this signal."""
        self.armed.write_text(str(int(signal)))

    def extract(self, output):
        return "extract", self.questions, "--features", self.features, "-o", output

    def predict(self, output):
        return "predict", self.model, self.questions, "--features", self.features, "-o", output


@pytest.fixture(scope="session")
def unbroken_job(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("job")
    job = Job(*(folder / name for name in ("in.jsonl", "set.toml", "table", "model", "out.jsonl", "armed")))
    (folder / "tripwire.py").write_text(TRIPWIRE)
    job.features.write_text('templates = ["position", "ngram", "tripwire.py:tripwire"]')
    examples = (
        Example(
            f"@entity1 sang {number // 20} songs . {'then ' * (number // 20 % 7)}@entity2 danced .",
            f"@placeholder {['sang', 'danced'][number % 2]} {'trips' if number == CHUNK_QUESTIONS + 50 else number}",
            answers=[f"@entity{1 + number % 2}"],
            tokenized=True,
        )
        for number in range(CHUNK_QUESTIONS + 100)
    )
    write_examples(examples, job.questions)
    cli(*job.extract(job.table))
    cli("train", job.table, "--trees", 3, "-o", job.model)
    cli(*job.predict(job.predictions))
    return job


@pytest.fixture
def job(unbroken_job):
    yield unbroken_job
    unbroken_job.armed.unlink(missing_ok=True)
