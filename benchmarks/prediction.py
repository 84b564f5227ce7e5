"""Accuracy against CPU time for every shipped model, beside a pretrained reader in int8. All run on one core."""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import NamedTuple

from threadpoolctl import threadpool_limits

from benchmarks.setting import Result, Setting
from data_scripts import books_questions, news_questions
from entityrank import Candidate, Example, load_scorer, read_examples
from entityrank.analysis.evaluation import Evaluation, quiet_evaluation

PEER = "transformer"
_QUESTIONS, _PEER_QUESTIONS, _WARM_UP = 700, 200, 15


class Point(NamedTuple):
    questions: str
    model: str
    result: Evaluation
    milliseconds: float


def measure(setting: Setting) -> Iterator[Result]:
    points = []
    for name, models, examples, for_peer in _question_sets(setting.data):
        peer = _point(setting, name, PEER, for_peer[: _WARM_UP + _PEER_QUESTIONS]) if for_peer else None
        ours = [_point(setting, name, model, examples) for model in models]
        points += [*ours, *filter(None, [peer])]
        for each in ours:
            figures = _figures(each) + (f", against {_figures(peer)}" if peer else "")
            yield Result(f"`{each.model}` on {name}", figures, peer and peer.milliseconds / each.milliseconds)
    _draw(points, setting.work / "accuracy-and-time.png")


def _question_sets(data: Path) -> Iterator[tuple[str, Sequence[str], list[Example], list[Example]]]:
    """For a blank, the peer chooses among our candidates, by their names."""
    official = _sample(read_examples(data / "cnn/dev-questions.tgz"))
    models = "cnn", "cnn-fast", "cnn-classical", "cnn-chen2016"
    yield "CNN dev, tokenised", models, official, list(map(_named, official))
    raw = _sample(news_questions.questions(data / "cnn", "raw-valid"))
    rankings = load_scorer("news").rank(raw)
    found = [replace(each, candidates=r.candidates) for each, r in zip(raw, rankings, strict=True)]
    yield "raw CNN stories", ["news"], raw, found
    books = _sample(read_examples(data / "cbt/cbtest_NE_valid_2000ex.txt.gz"))
    yield "CBT-NE validation", ["cbt"], books, books
    reddit = _sample(read_examples(data / "qa/reddit.json.xz"))
    yield "Reddit", ["wh", "wh-transformer"], reddit, reddit
    yield "LAMBADA", ["books"], _sample(books_questions.questions(data, "lambada-held-out")), []
    yield "CMRC 2017", ["zh"], _sample(read_examples(data / "chinese/cmrc2017/cloze.valid.doc_query")), []
    yield "CMRC 2018", ["zh-wh"], _sample(read_examples(data / "chinese/cmrc2018/dev.json.xz")), []


def _sample(examples: Iterable[Example]) -> list[Example]:
    """Shuffled, so that few questions gain from a neighbour's passage."""
    return Random(0).sample(list(examples), _WARM_UP + _QUESTIONS)


def _named(example: Example) -> Example:
    named = news_questions.with_names(example)
    names = dict.fromkeys(
        name for marker, name in example.entity_names if f"{marker} " in f"{example.passage} "
    )
    return replace(named, candidates=tuple(map(Candidate, names)))


def _point(setting: Setting, questions: str, model: str, examples: list[Example]) -> Point:
    scorer = load_scorer(model)
    with threadpool_limits(1):
        scorer.rank(examples[:_WARM_UP])
        setting.forget_parses()
        start = time.process_time()
        result = quiet_evaluation(scorer, examples[_WARM_UP:])
    return Point(questions, model, result, 1000 * (time.process_time() - start) / result.questions)


def _figures(point: Point) -> str:
    low, high = (100 * each for each in point.result.accuracy_interval)
    return f"{100 * point.result.accuracy:.0f} ({low:.0f}–{high:.0f}) in {point.milliseconds:.3g} ms"


def _draw(points: Sequence[Point], path: Path) -> None:
    from matplotlib.figure import Figure

    axes = (figure := Figure(figsize=(9, 4.8), layout="constrained")).subplots()
    for number, name in enumerate(dict.fromkeys(each.questions for each in points)):
        for place, (_, model, result, milliseconds) in enumerate(p for p in points if p.questions == name):
            at, colour, is_peer = (milliseconds, 100 * result.accuracy), f"C{number}", model == PEER
            low, high = result.accuracy_interval
            axes.vlines(milliseconds, 100 * low, 100 * high, colour, alpha=0.3)
            axes.plot(*at, "x" if is_peer else "o", color=colour, label=None if place else name)
            shift, side = (-6, "right") if model == "news" else (6, "left")  # it crowds `cnn-classical`
            label = "int8 reader" if is_peer else model
            axes.annotate(label, at, (shift, -3), textcoords="offset points", ha=side)
    axes.set(xscale="log", xlabel="CPU milliseconds a question", ylabel="Accuracy (%)")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.margins(x=0.15)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(title="Questions", frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    figure.savefig(path, dpi=110)
