"""Whole commands against those of the latest release, in CPU time. It needs the clone's history."""

import io
import os
import shutil
import subprocess
import sys
import tarfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from benchmarks.processes import run_process
from benchmarks.setting import Result, Setting
from data_scripts import news_questions
from entityrank import make_cloze, read_documents, write_examples

RELEASE = "dfea478"
_ROOT = Path(__file__).parents[1]
_WARM_UP, _QUESTIONS = 30, 2000


def measure(setting: Setting) -> Iterator[Result]:
    scratch, versions = setting.scratch, {"now": _ROOT, "release": _unpacked(setting.scratch / "release")}

    def seconds(*arguments: object) -> list[float]:
        """Each version has its own kernels, and no parses."""
        costs = []
        for name, folder in versions.items():
            setting.forget_parses()
            environment = os.environ | {
                "PYTHONPATH": str(folder),
                "NUMBA_CACHE_DIR": str(scratch / f"{name}-kernels"),
            }
            command = (
                sys.executable,
                "-P",
                "-m",
                "entityrank",
                *arguments,
                "-o",
                scratch / f"{name}-{arguments[0]}",
            )
            costs.append(run_process(*command, environment=environment).cpu_seconds)
        return costs

    def result(measure: str, now: float, before: float, target: float) -> Result:
        return Result(
            f"{measure}, against the release", f"{now:.1f} against {before:.1f} s", before / now, target
        )

    sample, raw = scratch / "sample.jsonl", scratch / "raw.jsonl"
    write_examples(
        make_cloze(read_documents(_ROOT / "entityrank/sample/news-train.jsonl"), anonymize=True), sample
    )
    now, before = seconds("extract", sample)
    yield result("The first `extract`, which compiles", now, before, 2)
    write_examples(islice(news_questions.questions(setting.data / "cnn", "raw-valid"), 2 * _QUESTIONS), raw)
    squad = setting.data / "squad/train-part-v1.1.json.gz"
    commands: dict[str, tuple[Any, ...]] = {
        "`predict cnn`": (0.8, 2 * _QUESTIONS, "predict", "cnn", setting.made_file("valid")),
        "`predict news`": (1.5, 2 * _QUESTIONS, "predict", "news", raw),
        "`extract`, `wh`, fitting": (2.3, _QUESTIONS, "extract", squad, "--features", "wh"),
    }
    for name, (target, count, *arguments) in commands.items():
        seconds(*arguments, "--limit", _WARM_UP)
        now, before = seconds(*arguments, "--limit", count)
        yield result(f"{name}, {count:,} questions", now, before, target)


def _unpacked(folder: Path) -> Path:
    archive = subprocess.check_output(["git", "archive", RELEASE, "entityrank", "features"], cwd=_ROOT)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    shutil.move(folder / "features", folder / "entityrank" / "feature_sets")
    return folder
