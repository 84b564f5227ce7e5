"""Stored and shipped models give the pinned features and probabilities, for each kind of question.

`python tests/compatibility/test_pins.py MODEL...` pins the named models anew. Do so only for a retrained model
or a corrected fault, and say in the commit which answers moved.
"""

import runpy
import sys
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from entityrank import EntityRanker, Example, load_scorer
from entityrank._runtime.jit import kernels
from entityrank.first_stage.transformer import stages

HERE = Path(__file__).parent
QUESTIONS = tomllib.loads((HERE / "pins" / "questions.toml").read_text("utf-8"))
KINDS = {
    "cnn": ["anonymised"],
    "cnn-fast": ["anonymised", "raw_blank"],
    "cbt": ["raw_blank", "options"],
    "news": ["raw_blank"],
    "wh": ["plain"],
    "wh-transformer": ["plain"],
    "zh": ["chinese"],
    "zh-wh": ["chinese"],
    "cnn-classical": ["anonymised"],
    "cnn-chen2016": ["anonymised"],
    "cnn-stanford-ar": ["anonymised"],
    "books": ["raw_blank"],
    "./released-wh-transformer": ["plain"],  # a small one, made and pinned by the first release
    "version-1/full": ["anonymised", "raw_blank"],
    "version-1/trees": ["anonymised", "raw_blank"],
    "version-1/news": ["raw_blank"],
    "version-1/wh": ["plain"],
    "version-1/choice": ["options"],
    "version-1/words": ["raw_blank", "chinese"],
    "version-1/reader": list(QUESTIONS),
    "version-1/ensemble": ["anonymised", "options"],
    "version-1/reranker": ["anonymised", "raw_blank"],
}
# Another processor rounds differently, which can also send a row down another branch of a tree.
FEATURE_TOLERANCE, PROBABILITY_TOLERANCE = 2e-3, 0.02
# A reader's states are rounded to a byte, which magnifies that. So its best candidates alone are pinned, and loosely.
READER_TOLERANCE, READER_PROBABILITY_TOLERANCE = 0.5, 0.1


def examples_of(kind):
    fields = dict(QUESTIONS[kind])
    for entry in fields.pop("questions"):
        question, *options = [entry] if isinstance(entry, str) else entry
        yield Example(question=question, candidates=options or None, **fields)


def observe(model):
    """A row for each question and candidate. Pruned candidates have a probability, and no features."""
    scorer = load_scorer(HERE / f"{model}.model" if "/" in model else model)
    examples = [example for kind in KINDS[model] for example in examples_of(kind)]
    frames = [
        pd.DataFrame({"probability": ranking.probabilities}, [each.name for each in ranking.candidates])
        for ranking in scorer.rank(examples)
    ]
    if isinstance(scorer, EntityRanker):
        featurizer = scorer.model_.featurizer
        for number, rows in enumerate(featurizer.featurize(examples)):
            names = [each.name for each in rows.candidates[: len(rows.matrix)]]
            frames[number] = frames[number].join(
                pd.DataFrame(rows.matrix, names, featurizer.feature_set.columns)
            )
    if "transformer" in model:
        frames = [frame[:1] for frame in frames]
    questions = [example.question for example in examples]
    return pd.concat(frames, keys=questions, names=["question", "candidate"]).sort_index()


def pin_of(model):
    return HERE / "pins" / f"{model.removeprefix('./').replace('/', '-')}.csv.gz"


def nearly_tied(values):
    """Where rounding could change a rank."""
    close = np.isclose(*np.meshgrid(values, values), rtol=FEATURE_TOLERANCE, atol=FEATURE_TOLERANCE)
    return (close.sum(axis=1) > 1) & (values % 1 != 0)


@pytest.mark.parametrize(
    ("model", "compiled"),
    [*((model, True) for model in KINDS), *((model, False) for model in ("wh", "news", "zh", "zh-wh"))],
)
def test_a_model_gives_its_pinned_values(model, compiled, request):
    if has_reader := "transformer" in model:
        request.getfixturevalue("stand_in_transformers")
    with kernels(compiled=compiled):
        found = observe(model)
    pinned = pd.read_csv(pin_of(model), index_col=[0, 1], converters={"candidate": str})
    assert list(found.index) == list(pinned.index)
    assert list(found) == list(pinned)
    same = np.isclose(found, pinned, rtol=FEATURE_TOLERANCE, atol=FEATURE_TOLERANCE, equal_nan=True)
    same = pd.DataFrame(same, pinned.index, pinned.columns)
    same["probability"] = (found.probability - pinned.probability).abs() <= (
        READER_PROBABILITY_TOLERANCE if has_reader else PROBABILITY_TOLERANCE
    )
    for column in pinned.filter(regex=r"^transformer\w*\.(?!was_read|is_added)"):
        same[column] = (found[column] - pinned[column]).abs() <= READER_TOLERANCE
    for column in pinned:
        if column.endswith(".rank") and (ranked := column.removesuffix(".rank")) in pinned:
            same[column] |= pinned[ranked].groupby("question").transform(nearly_tied)
    assert same.all(axis=None), f"pinned (self) and found (other):\n{pinned[~same].compare(found[~same])}"


if __name__ == "__main__":
    stages.load_transformer = runpy.run_path(str(HERE.parent / "conftest.py"))["stand_in_transformer"]
    for name in sys.argv[1:] or sys.exit(f"name the models to pin, from: {' '.join(KINDS)}"):
        observe(name).to_csv(pin_of(name), float_format="%.5g", compression={"method": "gzip", "mtime": 0})
