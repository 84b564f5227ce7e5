"""Whole commands, against the same commands at the first release. Times are CPU times."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from benchmarks.processes import WITHOUT_TORCH, run_process
from benchmarks.setting import Result, Setting
from data_scripts import news_questions
from entityrank import read_examples, write_examples

_RELEASE = "d51729e"
_ROOT = Path(__file__).parents[1]
_SAMPLE = _ROOT / "entityrank" / "sample"
_ENTITYRANK = f"{WITHOUT_TORCH}from entityrank.cli import main; main()"

Run = Callable[..., float]


def measure(setting: Setting) -> Iterator[Result]:
    news, squad, few = (setting.scratch / f"{name}.jsonl" for name in ("news", "squad", "few"))
    write_examples(news_questions.questions(setting.data / "cnn", "raw-valid"), news)
    write_examples(islice(read_examples(setting.data / "squad/train-part-v1.1.json.gz"), 3000), squad)
    output, fitting = setting.scratch / "output", ("--features", "wh", "--jobs", 1)
    seconds: list[tuple[float, float, float]] = []
    for code in (_released_code(setting), _ROOT):
        run = _runner(code, setting.scratch / f"cache-{len(seconds)}", setting)
        demo = _demo(run, setting.scratch / f"demo-{len(seconds)}")
        write_examples(islice(read_examples(news), 3), few)
        run("predict", "news", few, "-o", output.with_suffix(".jsonl"))  # these two compile what is left
        run("extract", squad, *fitting, "--limit", 40, "-o", output.with_name(f"few-{len(seconds)}"))
        predicting = run("predict", "news", news, "-o", output.with_suffix(".jsonl"))
        seconds.append((demo, predicting, run("extract", squad, *fitting, "-o", f"{output}-{len(seconds)}")))
    measures = {
        "`make demo` after installing": 3,
        "`predict news`, 4,188 questions on raw stories": 5,
        "`extract`, `wh`, fitting everything on 3,000 questions": 3,
    }
    for (name, target), then, now in zip(measures.items(), *seconds, strict=True):
        yield Result(
            f"{name}, against the first release", f"{now:.1f} against {then:.1f} s", then / now, target
        )


def _released_code(setting: Setting) -> Path:
    (folder := setting.scratch / "release").mkdir()
    archive = subprocess.run(["git", "-C", _ROOT, "archive", _RELEASE], check=True, capture_output=True)
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    (folder / "entityrank" / "feature_sets").symlink_to(folder / "features")
    run_process(sys.executable, "-m", "compileall", "-q", folder / "entityrank")
    return folder


def _runner(code: Path, cache: Path, setting: Setting) -> Run:
    environment = os.environ | {"PYTHONPATH": str(code), "ENTITYRANK_CACHE": str(setting.empty_cache(cache))}
    command = sys.executable, "-P", "-c", _ENTITYRANK
    return lambda *arguments: run_process(*command, *arguments, environment=environment).cpu_seconds


def _demo(run: Run, folder: Path) -> float:
    folder.mkdir()
    style, model = ("--style", "highlights", "--anonymize"), folder / "demo.model"
    return (
        run("make-cloze", _SAMPLE / "news-train.jsonl", *style, "-o", folder / "train.jsonl")
        + run("make-cloze", _SAMPLE / "news-dev.jsonl", *style, "-o", folder / "dev.jsonl")
        + run("extract", folder / "train.jsonl", "--features", "chen2016", "-o", folder / "features")
        + run("train", folder / "features", "-o", model)
        + run("evaluate", model, folder / "dev.jsonl")
        + run("ask", "___ agreed to buy the airline", _SAMPLE / "article.txt")
    )
