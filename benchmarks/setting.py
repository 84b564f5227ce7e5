"""What every benchmark works with, and what it reports."""

import os
import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from entityrank import Example, make_cloze, read_documents, read_examples, write_examples
from entityrank._runtime.cache import cache_folder
from entityrank.text.spacy_pipeline import locate_pipeline
from entityrank.text.tokens import _remembered_spans


class Result(NamedTuple):
    measure: str
    figures: str
    value: float | None
    target: float | None = None
    at_least: bool = True

    def __str__(self) -> str:
        value = (
            "" if self.value is None else f"{self.value:,.0f}" if self.value >= 100 else f"{self.value:.3g}"
        )
        if self.value is None or self.target is None:
            return f"| {self.measure} | {self.figures} | {value} | | |"
        met = self.value >= self.target if self.at_least else self.value <= self.target
        target = f"{'≥' if self.at_least else '≤'} {self.target:,g}"
        return f"| {self.measure} | {self.figures} | {value} | {target} | {'met' if met else 'missed'} |"


@dataclass
class Setting:
    data: Path
    work: Path  # made questions, which later runs and the data scripts share
    scratch: Path

    def __post_init__(self) -> None:
        locate_pipeline()
        os.environ["ENTITYRANK_CACHE"] = str(self.empty_cache(self.scratch))

    @staticmethod
    def empty_cache(folder: Path) -> Path:
        """A cache that holds the spaCy pipelines and nothing else."""
        folder.mkdir(exist_ok=True)
        (folder / "pipelines").symlink_to(cache_folder() / "pipelines")
        return folder

    def forget_parses(self) -> None:
        shutil.rmtree(self.scratch / "parses", ignore_errors=True)
        _remembered_spans.cache_clear()

    def made_file(self, part: str) -> Path:
        path = self.work / f"cnn-{part}.jsonl.gz"
        if not path.exists():
            stories = read_documents(self.data / "cnn" / f"stories-{part}.tar.xz")
            write_examples(make_cloze(stories, anonymize=True), path)
        return path

    def made_questions(self, count: int) -> list[Example]:
        """Questions from the validation stories, which no shipped model has seen."""
        return list(read_examples(self.made_file("valid"), limit=count))


def seconds_of(work: Callable[[], object], clock: Callable[[], float] = time.perf_counter) -> float:
    start = clock()
    work()
    return clock() - start
