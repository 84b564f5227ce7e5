"""The speed of `predict` on the official development questions, from examples to lines of JSON."""

import json
from collections.abc import Iterator, Sequence

from benchmarks.peers import transformer_seconds
from benchmarks.setting import Result, Setting, seconds_of
from entityrank import Example, load_scorer, read_examples
from entityrank.learners.scorer import Scorer, rank_with
from entityrank.pipeline.workers import Workers

_CORES = 2
_PEER_EVERY = 18  # the transformer gets every eighteenth question


def measure(setting: Setting) -> Iterator[Result]:
    examples = list(read_examples(setting.data / "cnn" / "dev-questions.tgz"))
    warm_up = setting.made_questions(800)
    ours = {}
    for model in ("cnn", "cnn-fast"):
        with Workers(load_scorer(model), _CORES) as workers:
            _predict(workers, warm_up)
            setting.forget_parses()
            ours[model] = seconds_of(lambda: _predict(workers, examples)) / len(examples)
    theirs = transformer_seconds(examples[::_PEER_EVERY], _CORES)
    for model, target in (("cnn", 150), ("cnn-fast", 1000)):
        figures = f"{1000 * ours[model]:.2f} against {1000 * theirs:.0f} ms a question"
        yield Result(
            f"`predict {model}` against DistilBERT, two cores", figures, theirs / ours[model], target
        )


def _predict(workers: Workers[Scorer], examples: Sequence[Example]) -> list[str]:
    return [json.dumps(ranking.to_record()) for ranking in rank_with(workers, examples)]
