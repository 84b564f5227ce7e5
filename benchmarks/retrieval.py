"""Indexing and asking at scale: 6,000 against 60,000 CNN stories."""

import statistics
import sys
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import entityrank
from benchmarks.processes import run_process
from benchmarks.setting import Result, Setting
from entityrank import read_documents
from entityrank.qa.ask import retrieve
from entityrank.qa.index import Index

_SIZES = (6_000, 60_000)
_QUESTIONS = 30
_FILES = 10_000
_BUILD = """
import itertools, sys, entityrank
stories = itertools.islice(entityrank.read_documents(*sys.argv[3:]), int(sys.argv[1]))
entityrank.build_index(stories, output=sys.argv[2])
"""


def measure_indexing(setting: Setting) -> Iterator[Result]:
    """The times include start-up and reading the compressed archives."""
    archives = sorted((setting.data / "cnn").glob("stories-train-*.tar.xz"))
    small, large = (
        run_process(sys.executable, "-c", _BUILD, n, _folder(setting, n), *archives) for n in _SIZES
    )
    sizes = "60,000 against 6,000 stories"
    figures = f"{large.cpu_seconds:.0f} against {small.cpu_seconds:.0f} CPU s"
    yield Result(f"Time to index, {sizes}", figures, large.cpu_seconds / small.cpu_seconds, 11, False)
    on_disk = sum(path.stat().st_size for path in _folder(setting, _SIZES[1]).iterdir()) / 1e9
    figures = (
        f"{large.gigabytes:.2f} against {small.gigabytes:.2f} GB; the index takes {on_disk:.2f} GB on disk"
    )
    yield Result(f"Peak memory to index, {sizes}", figures, large.gigabytes / small.gigabytes, 11, False)


def measure_asking(setting: Setting) -> Iterator[Result]:
    """Each question is a highlight of one of the first 6,000 stories, whose first word is taken out."""
    if not all(_folder(setting, size).exists() for size in _SIZES):
        yield from measure_indexing(setting)
    stories = islice(read_documents(setting.data / "cnn" / "stories-train-1.tar.xz"), _QUESTIONS + 1)
    warm_up, *claims = (story.highlights[-1].partition(" ")[2] for story in stories)
    folders = [_folder(setting, size) for size in _SIZES]
    opened = [Index.load(folder) for folder in folders]
    for model, form in (("news", "___ {}"), ("wh", "Who {}?")):
        entityrank.ask(form.format(warm_up), folders[0], compiled=True)
        seconds: list[list[float]] = [[], []]
        for claim in claims:
            for folder, times in zip(folders, seconds, strict=True):
                setting.forget_parses()
                start = time.process_time()
                entityrank.ask(form.format(claim), folder, compiled=True)
                times.append(time.process_time() - start)
        yield _compared(
            f"A question to `{model}`, opening the index each time", *map(statistics.mean, seconds)
        )

    def retrieval_seconds(index: Index) -> float:
        start = time.process_time()
        for claim in claims * 10:
            retrieve(index, claim)
        return (time.process_time() - start) / (10 * len(claims))

    small, large = map(retrieval_seconds, opened)
    yield _compared("Retrieval alone", small, large, target=11)  # it reads every use of the question's words


def measure_updating(setting: Setting) -> Iterator[Result]:
    """The times are those of whole commands. Opening an index costs a look at every file."""
    folder, index = setting.scratch / "stories", setting.scratch / "stories-index"
    folder.mkdir()
    for story in islice(read_documents(setting.data / "cnn" / "stories-train-1.tar.xz"), _FILES):
        (changed := folder / f"{story.id}.txt").write_text(story.text)
    command = (sys.executable, "-m", "entityrank", "index")
    rebuild = run_process(*command, folder, "-o", index).cpu_seconds
    changed.write_text("Ada Byron sold the mill.")
    update = run_process(*command, "--update", index).cpu_seconds
    load, start = entityrank.Index.load, time.process_time()
    load(index)
    figures = f"{update:.1f} against {rebuild:.1f} CPU s; opening takes {time.process_time() - start:.2f} s"
    yield Result(
        "`index --update` against `index`, one file of 10,000 changed", figures, update / rebuild, 0.2, False
    )


def _compared(measure: str, small: float, large: float, target: float = 5) -> Result:
    figures = f"{1000 * large:.3g} against {1000 * small:.3g} CPU ms"
    return Result(f"{measure}, 60,000 against 6,000 stories", figures, large / small, target, False)


def _folder(setting: Setting, stories: int) -> Path:
    return setting.work / f"cnn-index-{stories}"
