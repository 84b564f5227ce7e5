"""Measures of whole commands: start-up time, and peak memory at full scale."""

import os
import statistics
import subprocess
import sys
from collections.abc import Iterator
from typing import NamedTuple

from benchmarks.setting import Result, Setting, seconds_of

_ENTITYRANK = (sys.executable, "-m", "entityrank")
_SMALL, _LARGE = 25_000, 250_000


class Cost(NamedTuple):
    gigabytes: float
    cpu_seconds: float


def measure_start_up(setting: Setting) -> Iterator[Result]:
    def median_seconds(*command: str) -> float:
        return statistics.median(seconds_of(lambda: _run(*command)) for _ in range(5))

    ours, theirs = (
        median_seconds(*_ENTITYRANK, "--help"),
        median_seconds(sys.executable, "-c", "import spacy"),
    )
    yield Result(
        "`entityrank --help` against `import spacy`",
        f"{ours:.2f} against {theirs:.2f} s",
        ours / theirs,
        0.25,
        False,
    )


def measure_memory(setting: Setting) -> Iterator[Result]:
    """`fast` fits every statistic that `full` does. The parser would only add a constant to both peaks."""
    sources = [setting.made_file(f"train-{number}") for number in range(1, 7)]
    table = setting.scratch / "large"
    _warm_up, small, large = (
        _run(*_ENTITYRANK, "extract", *sources, "--features", "fast", "--limit", limit, "-o", table)
        for limit in (100, _SMALL, _LARGE)
    )
    figures = f"{large.gigabytes:.2f} against {small.gigabytes:.2f} GB"
    yield Result(
        "Peak memory of `extract`, 250,000 against 25,000 questions",
        figures,
        large.gigabytes / small.gigabytes,
        1.3,
        False,
    )
    figures = f"{large.cpu_seconds:.0f} against {small.cpu_seconds:.0f} CPU s"
    yield Result(
        "10× the questions, `fast`, fitting", figures, large.cpu_seconds / small.cpu_seconds, 11, False
    )
    training = _run(*_ENTITYRANK, "train", table, "-o", setting.scratch / "large.model")
    yield Result(
        "Peak memory of `train`, 250,000 questions, in GB",
        f"{training.cpu_seconds:.0f} CPU s",
        training.gigabytes,
        6,
        False,
    )


def _run(*command: object) -> Cost:
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), process.args)
    unit = 1 if sys.platform == "darwin" else 1024
    return Cost(usage.ru_maxrss * unit / 1e9, usage.ru_utime + usage.ru_stime)
