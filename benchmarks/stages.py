"""Where a question's time goes, on one core: `python -m benchmarks.stages DATA_FOLDER`."""

import argparse
import json
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from threadpoolctl import threadpool_limits

from benchmarks.setting import Setting
from entityrank import EntityRanker, Example, read_examples
from entityrank.features.cloze.alignment import match_features
from entityrank.features.featurizer import parse_ahead
from entityrank.features.stage import Selection
from entityrank.ranking.model import Model
from entityrank.text.parser import Parser

Value = TypeVar("Value")

_AFTER_SHORTLIST = ("cooccurrence", "dependency", "dependency_paths")


def stage_seconds(model: Model, examples: Sequence[Example]) -> dict[str, float]:
    """Work that templates share is charged to the first that needs it."""
    seconds = {}

    def timed(stage: str, work: Callable[[], Value]) -> Value:
        start = time.process_time()
        value = work()
        seconds[stage] = time.process_time() - start
        return value

    def run(names: Sequence[str]) -> None:
        for name in names:
            timed(f"`{name}`", lambda: list(map(functions[name], cases)))  # noqa: B023

    featurizer, parser = model.featurizer, Parser(model.featurizer.pipeline)
    functions = {name: function for name, _, function, _ in featurizer.feature_set.templates if function}
    (shortlist,) = featurizer.feature_set.stages
    cases = timed("Tokens and mentions", lambda: featurizer.cases(examples, parser))
    timed("Match features", lambda: list(map(match_features, cases)))
    first = [name for name in functions if name not in (*_AFTER_SHORTLIST, "slot_model")]
    run([*first, "slot_model"])
    timed("Shortlist", lambda: shortlist.run(list(map(Selection.of, cases))))
    timed("Parsing", lambda: parse_ahead(cases, featurizer.feature_set.declarations, parser))
    run(_AFTER_SHORTLIST)
    rows = featurizer.featurize(examples)
    rankings = timed("Trees and ranking", lambda: model.rank(examples, rows))
    timed("JSON", lambda: [json.dumps(ranking.to_record()) for ranking in rankings])
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.stages", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data sets")
    data = parser.parse_args().data
    examples, model = list(read_examples(data / "cnn" / "dev-questions.tgz")), EntityRanker.load("cnn").model_
    with tempfile.TemporaryDirectory(prefix="entityrank-") as scratch, threadpool_limits(1):
        setting = Setting(data, Path(scratch), Path(scratch))
        stage_seconds(model, examples[:100])
        setting.forget_parses()
        print("| Stage | µs a question |\n|---|--:|")
        for stage, seconds in stage_seconds(model, examples[100:]).items():
            print(f"| {stage} | {1e6 * seconds / len(examples[100:]):,.0f} |")


if __name__ == "__main__":
    main()
