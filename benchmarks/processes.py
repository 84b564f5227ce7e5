"""Measures of whole commands: start-up time, and peak memory at full scale."""

import os
import statistics
import subprocess
import sys
from collections.abc import Iterator
from typing import NamedTuple

from benchmarks.setting import Result, Setting, seconds_of

_ENTITYRANK = (sys.executable, "-m", "entityrank")
# spaCy would also import the peer's torch, and so flatter the ratio.
_IMPORT_SPACY = "import sys; sys.modules['torch'] = None; import spacy"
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


def measure_memory(setting: Setting) -> Iterator[Result]:
    """`fast` holds all that grows with the questions. The parser would only add a constant to both peaks."""
    lender = setting.scratch / "lender"
    run_process(*_ENTITYRANK, "extract", setting.made_file("valid"), "--features", "fast", "-o", lender)
    yield from _extraction_at_scale(setting, "`--like`", "--like", lender)
    # The peak comes before the first tree.
    training = run_process(
        *_ENTITYRANK, "train", setting.scratch / "large", "--trees", 10, "-o", setting.scratch / "model"
    )
    yield Result(
        "Peak memory of `train`, 250,000 questions, in GB", "`fast`, 10 trees", training.gigabytes, 6, False
    )


def measure_fitting_memory(setting: Setting) -> Iterator[Result]:
    yield from _extraction_at_scale(setting, "fitting", "--features", "fast")


def _extraction_at_scale(setting: Setting, way: str, *options: object) -> Iterator[Result]:
    sources = [setting.made_file(f"train-{number}") for number in range(1, 7)]
    _warm_up, small, large = (
        run_process(
            *_ENTITYRANK, "extract", *sources, *options, "--limit", limit, "-o", setting.scratch / "large"
        )
        for limit in (100, _SMALL, _LARGE)
    )
    sizes = f"`fast`, {way}, 250,000 against 25,000 questions"
    figures = f"{large.gigabytes:.2f} against {small.gigabytes:.2f} GB"
    yield Result(f"Peak memory of `extract`, {sizes}", figures, large.gigabytes / small.gigabytes, 1.3, False)
    figures = f"{large.cpu_seconds:.0f} against {small.cpu_seconds:.0f} CPU s"
    yield Result(f"Time of `extract`, {sizes}", figures, large.cpu_seconds / small.cpu_seconds, 11, False)


def run_process(*command: object) -> Cost:
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), process.args)
    unit = 1 if sys.platform == "darwin" else 1024
    return Cost(usage.ru_maxrss * unit / 1e9, usage.ru_utime + usage.ru_stime)
