"""The speed of `extract`, from a question file to a table on disk."""

import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from benchmarks.peers import spacy_seconds
from benchmarks.setting import Result, Setting, seconds_of
from entityrank import Case, EntityRanker, Example, extract, read_examples, write_examples
from entityrank._runtime.workers import Workers
from entityrank.features.chunks import CHUNK_QUESTIONS

QUESTIONS = 2 * CHUNK_QUESTIONS
_PEER_EVERY = 40  # spaCy gets every fortieth question


def measure(setting: Setting) -> Iterator[Result]:
    examples, table = setting.made_questions(QUESTIONS), setting.scratch / "table"
    source = _written(examples, setting.scratch / "questions.jsonl.gz")

    def timed(file: Path = source, cold: bool = True, **options: Any) -> float:
        if cold:
            setting.forget_parses()
        return seconds_of(lambda: extract(read_examples(file), table, **options))

    def shards() -> list[bytes]:
        return [path.read_bytes() for path in sorted(table.glob("*.parquet"))]

    def compared(measure: str, ours: float, theirs: float, target: float) -> Result:
        figures = f"{1000 * ours / QUESTIONS:.2f} against {1000 * theirs / QUESTIONS:.2f} ms a question"
        return Result(measure, figures, theirs / ours, target)

    warm_up = list(read_examples(setting.made_file("train-1"), limit=20))
    timed(_written(warm_up, setting.scratch / "warm-up.jsonl"), features="full")
    spacy = QUESTIONS * spacy_seconds(examples[::_PEER_EVERY])

    fitting_cold, fitting_warm = timed(features="full"), timed(features="full", cold=False)
    cold, alone = timed(like="cnn"), shards()
    warm = timed(like="cnn", cold=False)
    yield compared("`extract`, `full`, `--like cnn`, against spaCy", cold, spacy, 8)
    yield compared("`extract`, `full`, fitting its statistics, against spaCy", fitting_cold, spacy, 8)
    yield compared("`extract`, `fast`, `--like cnn-fast`, against spaCy", timed(like="cnn-fast"), spacy, 60)
    yield compared(
        "`extract`, `fast`, fitting its statistics, against spaCy", timed(features="fast"), spacy, 60
    )
    yield compared("Warm against cold parse cache, `--like cnn`", warm, cold, 4)
    yield compared("Warm against cold parse cache, `full`, fitting", fitting_warm, fitting_cold, 4)

    unseen = [replace(example, group="warm-up") for example in warm_up] * (QUESTIONS // len(warm_up))
    timed(_written(unseen, setting.scratch / "warm-up.jsonl"), like="cnn", jobs=2)
    together = timed(like="cnn", jobs=2)
    if shards() != alone:
        raise AssertionError("two jobs wrote other shards than one job")
    yield compared("`--jobs 2` against `--jobs 1`, `--like cnn`, same output", together, cold, 1.7)

    with Workers(examples[:: 2 * _PEER_EVERY], 2) as workers:
        side_by_side = QUESTIONS * max(workers.map(_spacy_in_worker, range(2))) / 2
    yield compared("The machine's own limit: spaCy in two processes against one", side_by_side, spacy, 1.7)

    few = examples[: QUESTIONS // 10]
    short = timed(_written(few, setting.scratch / "few.jsonl.gz"), like="cnn")
    yield Result(
        "10× the questions, `--like cnn`", f"{cold:.1f} against {short:.1f} s", cold / short, 11, False
    )
    others = " ".join(list(dict.fromkeys(example.passage for example in examples[len(few) :]))[:200]).split()
    longer = [replace(e, passage=" ".join([e.passage, *others[: 9 * len(e.passage.split())]])) for e in few]
    long = timed(_written(longer, setting.scratch / "long.jsonl.gz"), like="cnn")
    yield Result(
        "10× the passage length, `--like cnn`", f"{long:.1f} against {short:.1f} s", long / short, 11, False
    )


def same_next_tag(case: Case) -> list[int]:
    """The example of docs/templates.md."""
    wanted = [word.pos_ for word in case.question_doc[case.blank + 1 :][:1]]
    return [
        sum([word.pos_ for word in case.doc[span.end :][:1]] == wanted for span in spans)
        for spans in case.spans
    ]


def measure_own_template(setting: Setting) -> Iterator[Result]:
    """In CPU time, with Chen's eight templates."""
    train, dev = (
        setting.made_questions(CHUNK_QUESTIONS),
        list(read_examples(setting.data / "cnn/dev-questions.tgz")),
    )
    table = setting.scratch / "table"

    def costs(*own: Any) -> tuple[float, float]:
        setting.forget_parses()
        ranker = EntityRanker(features=["chen2016", *own], n_estimators=50)
        extracting = seconds_of(lambda: extract(train, table, features=ranker.features), time.process_time)
        ranker.fit_tables(table)
        return extracting, seconds_of(lambda: ranker.score(dev), time.process_time)

    extract(train[:20], table, features=["chen2016", same_next_tag])  # loads and compiles
    for work, plain, own in zip(("`extract`", "Scoring"), costs(), costs(same_next_tag), strict=True):
        measure = f"{work} with a template that reads `spans`, against without"
        yield Result(measure, f"{own:.1f} against {plain:.1f} s", own / plain, 2, False)


def _spacy_in_worker(examples: list[Example], _: int) -> float:
    return spacy_seconds(examples)


def _written(examples: list[Example], path: Path) -> Path:
    write_examples(examples, path)
    return path
