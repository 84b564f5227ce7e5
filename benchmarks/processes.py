"""Measures of whole commands: start-up time, and peak memory at full scale."""

import os
import statistics
import subprocess
import sys
from collections.abc import Iterator, Mapping
from functools import partial
from typing import NamedTuple

from benchmarks.setting import Result, Setting, seconds_of
from entityrank.text.spacy_pipeline import locate_pipeline

_ENTITYRANK = (sys.executable, "-m", "entityrank")
# A plain install has no torch, which spaCy would import. A None in sys.modules would break SciPy.
WITHOUT_TORCH = """
import sys
from importlib.machinery import PathFinder
find = PathFinder.find_spec
PathFinder.find_spec = lambda name, *rest: None if name == "torch" else find(name, *rest)
"""
# A child's peak memory is at least its parent's size at the fork, so the parent must be small.
_LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_maxrss, usage.ru_utime + usage.ru_stime)
"""
_IMPORT_SPACY = f"{WITHOUT_TORCH}import spacy"
_READ_PARAGRAPH = f"{_IMPORT_SPACY}; spacy.load(sys.argv[1])(open(sys.argv[2]).read())"
_WITH_LIGHTGBM = """
from entityrank.cli import main
from entityrank._runtime.start_up import import_thinc_without_torch
import_thinc_without_torch()
from entityrank.ranking import lambdamart
lambdamart.usual_trees = lambda stored: None
main()
"""
_PARAGRAPH = (
    "Marrow Quay Holdings agreed on Tuesday to buy Skerry Air for ${} million. The airline, which Ilse Varga founded "
    "in 1987, flies to eleven islands. Its chief executive, Tom Okafor, said that no jobs would be lost."
)
_SMALL, _LARGE = 25_000, 250_000


class Cost(NamedTuple):
    gigabytes: float
    cpu_seconds: float


def measure_start_up(setting: Setting) -> Iterator[Result]:
    def median_seconds(*command: str) -> float:
        return statistics.median(seconds_of(lambda: run_process(*command)) for _ in range(5))

    ours, theirs = (
        median_seconds(*_ENTITYRANK, "--help"),
        median_seconds(sys.executable, "-c", _IMPORT_SPACY),
    )
    yield Result(
        "`entityrank --help` against `import spacy`",
        f"{ours:.2f} against {theirs:.2f} s",
        ours / theirs,
        0.25,
        False,
    )


def measure_first_questions(setting: Setting) -> Iterator[Result]:
    """Medians of five, in CPU time. Each first question has an empty cache, and each later one a new text."""
    paragraph = setting.scratch / "paragraph.txt"
    for number, question in enumerate(("Who founded the airline?", "___ agreed to buy Skerry Air")):
        rounds = []
        for turn in range(5):
            cache = setting.empty_cache(setting.scratch / f"cache-{number}-{turn}")
            environment, seconds = os.environ | {"ENTITYRANK_CACHE": str(cache)}, []
            for price in (40, 55):
                paragraph.write_text(_PARAGRAPH.format(price))
                seconds.append(run_process(*_ENTITYRANK, "ask", question, paragraph, environment=environment))
            rounds.append(
                [*seconds, run_process(sys.executable, "-c", _READ_PARAGRAPH, locate_pipeline(), paragraph)]
            )
        first, later, spacy = (
            statistics.median(c.cpu_seconds for c in each) for each in zip(*rounds, strict=True)
        )
        for name, ours, target in (("The first", first, 3), ("A later", later, 1.5)):
            measure = f"{name} `ask`, {'a blank' if number else 'a plain question'}, against spaCy on that paragraph"
            yield Result(measure, f"{ours:.2f} against {spacy:.2f} s", ours / spacy, target, False)


def measure_plain_trees(setting: Setting) -> Iterator[Result]:
    """Whether walking the trees in Python pays for itself, by sparing one question the import of LightGBM."""
    (paragraph := setting.scratch / "paragraph.txt").write_text(_PARAGRAPH.format(40))
    question = "ask", "Who founded the airline?", paragraph
    plain, lightgbm = (
        statistics.median(run_process(*command, *question).cpu_seconds for _ in range(5))
        for command in (_ENTITYRANK, (sys.executable, "-c", _WITH_LIGHTGBM))
    )
    figures = f"{lightgbm:.2f} against {plain:.2f} s"
    yield Result("`ask` with LightGBM, against trees in plain Python", figures, lightgbm / plain, 1.1)


def measure_fitting_jobs(setting: Setting) -> Iterator[Result]:
    sources = {
        "fast": (setting.made_file("train-1"), 16_000),
        "wh": (setting.data / "squad/train-part-v1.1.json.gz", 4000),
    }
    for features, (source, limit) in sources.items():
        seconds, shards = [], []
        for number, (jobs, count) in enumerate(((1, 40), (1, limit), (2, limit))):  # the first compiles
            setting.forget_parses()
            table = setting.scratch / f"{features}-{number}"
            options = "--features", features, "--limit", count, "--jobs", jobs, "-o", table
            seconds.append(seconds_of(partial(run_process, *_ENTITYRANK, "extract", source, *options)))
            shards.append([path.read_bytes() for path in sorted(table.glob("*.parquet"))])
        if shards[1] != shards[2]:
            raise AssertionError("two jobs wrote other shards than one job")
        measure = f"`extract`, `{features}`, fitting on {limit:,} questions, `--jobs 2` against `--jobs 1`"
        yield Result(measure, f"{seconds[2]:.0f} against {seconds[1]:.0f} s", seconds[1] / seconds[2], 1.7)


def measure_memory(setting: Setting) -> Iterator[Result]:
    """`fast` holds all that grows with the questions. The parser would only add a constant to both peaks."""
    lender = setting.scratch / "lender"
    run_process(*_ENTITYRANK, "extract", setting.made_file("valid"), "--features", "fast", "-o", lender)
    yield from _extraction_at_scale(setting, "`--like`", 1.3, "--like", lender)
    # The peak comes before the first tree.
    training = run_process(
        *_ENTITYRANK, "train", setting.scratch / "large", "--trees", 10, "-o", setting.scratch / "model"
    )
    yield Result(
        "Peak memory of `train`, 250,000 questions, in GB", "`fast`, 10 trees", training.gigabytes, 6, False
    )


def measure_fitting_memory(setting: Setting) -> Iterator[Result]:
    yield from _extraction_at_scale(setting, "fitting", 1.5, "--features", "fast")


def _extraction_at_scale(setting: Setting, way: str, bound: float, *options: object) -> Iterator[Result]:
    sources = [setting.made_file(f"train-{number}") for number in range(1, 7)]
    _warm_up, small, large = (
        run_process(
            *_ENTITYRANK, "extract", *sources, *options, "--limit", limit, "-o", setting.scratch / "large"
        )
        for limit in (100, _SMALL, _LARGE)
    )
    sizes = f"`fast`, {way}, 250,000 against 25,000 questions"
    figures = f"{large.gigabytes:.2f} against {small.gigabytes:.2f} GB"
    yield Result(
        f"Peak memory of `extract`, {sizes}", figures, large.gigabytes / small.gigabytes, bound, False
    )
    figures = f"{large.cpu_seconds:.0f} against {small.cpu_seconds:.0f} CPU s"
    yield Result(f"Time of `extract`, {sizes}", figures, large.cpu_seconds / small.cpu_seconds, 11, False)


def run_process(*command: object, environment: Mapping[str, str] | None = None) -> Cost:
    launch = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)]
    peak, seconds = map(float, subprocess.check_output(launch, env=environment).split())
    return Cost(peak * (1 if sys.platform == "darwin" else 1024) / 1e9, seconds)
