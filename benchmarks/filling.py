"""The cost of `fill` on receipts, in the CPU time and peak memory of whole commands."""

import csv
import json
import lzma
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from benchmarks.processes import run_process
from benchmarks.setting import Result, Setting, seconds_of

_ENTITYRANK = (sys.executable, "-m", "entityrank")
_ROWS, _FEW, _MANY = 20, 50, 500
_QUESTIONS = "What is the company?", "What is the date?", "What is the address?", "What is the total?"


def measure(setting: Setting) -> Iterator[Result]:
    with lzma.open(setting.data / "fields/sroie-train.jsonl.xz", "rt", encoding="utf-8") as lines:
        receipts = list(map(json.loads, lines))
    scratch, model, table = (
        setting.scratch,
        setting.scratch / "receipts.model",
        setting.scratch / "receipts.csv",
    )
    with table.open("w", newline="", encoding="utf-8") as file:
        rows = (
            [f"{n}.txt", *map("; ".join, each["fields"].values())] for n, each in enumerate(receipts[:_ROWS])
        )
        csv.writer(file).writerows([["file", *receipts[0]["fields"]], *rows])
    checked, few, many = (_folder(scratch, receipts, count) for count in (_ROWS, _FEW, _MANY))

    def median_seconds(*arguments: object) -> float:
        return statistics.median(run_process(*_ENTITYRANK, *arguments).cpu_seconds for _ in range(3))

    learning, asking = (
        median_seconds("adapt", table, checked, "-o", model),
        median_seconds("ask", _QUESTIONS[3], checked / "0.txt"),
    )
    measure = f"Learning four fields from {_ROWS} receipts, against a cold `ask`"
    yield Result(measure, f"{learning:.1f} against {asking:.1f} s", learning / asking, 5, False)

    command: tuple[object, ...] = *_ENTITYRANK, "fill", table
    start, small, large = (
        run_process(*command, each, "-o", scratch / f"{each.name}.xlsx") for each in (checked, few, many)
    )
    sizes = f"{_MANY:,} receipts against {_FEW}"
    ours = (large.cpu_seconds - start.cpu_seconds) / (_MANY - _ROWS)
    figures = f"{large.cpu_seconds:.0f} against {small.cpu_seconds:.1f} s"
    yield Result(f"Time of `fill`, {sizes}", figures, large.cpu_seconds / small.cpu_seconds, 10, False)
    figures = f"{large.gigabytes:.2f} against {small.gigabytes:.2f} GB"
    yield Result(f"Peak memory of `fill`, {sizes}", figures, large.gigabytes / small.gigabytes, 1.2, False)

    theirs = _transformer_seconds(setting, receipts)
    figures = f"{1000 * theirs:.0f} against {1000 * ours:.0f} ms"
    yield Result("`wh-transformer` on a receipt's four questions, against `fill`", figures, theirs / ours, 10)

    command += (many, "--model", model, "-o")
    one, two = (
        seconds_of(partial(run_process, *command, scratch / f"{n}.jsonl", "--jobs", n)) for n in (1, 2)
    )
    yield Result(
        f"`fill`, {_MANY:,} receipts, `--jobs 2` against `--jobs 1`",
        f"{two:.0f} against {one:.0f} s",
        one / two,
    )
    _kill_halfway([*map(str, command), str(scratch / "resumed.jsonl")], scratch / ".resumed.jsonl.progress")
    resumed = seconds_of(lambda: run_process(*command, scratch / "resumed.jsonl"))
    if len({(scratch / f"{name}.jsonl").read_bytes() for name in (1, 2, "resumed")}) > 1:
        raise AssertionError("two jobs, or a resumed run, gave other cells than one job")
    yield Result(
        "`fill` after a kill halfway, against a whole run",
        f"{resumed:.0f} against {one:.0f} s",
        resumed / one,
    )


def _folder(scratch: Path, receipts: Sequence[dict[str, Any]], count: int) -> Path:
    (folder := scratch / f"receipts-{count}").mkdir()
    for number, receipt in enumerate(islice(cycle(receipts), count)):
        (folder / f"{number}.txt").write_text(receipt["text"], "utf-8")
    return folder


def _transformer_seconds(setting: Setting, receipts: Sequence[dict[str, Any]]) -> float:
    """For each further receipt, so without the start-up. The first run compiles, and fetches the reader."""
    (questions := setting.scratch / "receipt-questions.txt").write_text("\n".join(_QUESTIONS))
    small, large, seconds = _folder(setting.scratch, receipts, 10), _folder(setting.scratch, receipts, 40), []
    for folder in (small, small, large):
        setting.forget_parses()
        seconds.append(
            run_process(
                *_ENTITYRANK, "batch", questions, folder, "--each-file", "--model", "wh-transformer"
            ).cpu_seconds
        )
    return (seconds[2] - seconds[1]) / 30


def _kill_halfway(command: Sequence[str], progress: Path) -> None:
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None and not (
            progress.exists() and progress.read_bytes().count(b"\n") >= _MANY // 2
        ):
            time.sleep(0.2)
        process.kill()
