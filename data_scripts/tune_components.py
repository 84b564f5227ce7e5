"""Fit a feature set's components, with no copies for folds: tune_components.py QUESTIONS FEATURES LIKE OUTPUT [JOBS].

It starts from the model LIKE. The output serves only as `extract --like`, on other questions, from which the trees
then grow. That spares three of the four trainings, and the features of most questions.
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from entityrank import read_examples
from entityrank._runtime.progress import showing_progress
from entityrank.features.chunks import ChunkStore
from entityrank.features.cross_fitting import tune_featurizer
from entityrank.features.feature_set import load_feature_set
from entityrank.first_stage.phrase.model import PhraseModel
from entityrank.models import find_model
from entityrank.ranking.model import Model


def main(questions: str, features: str, like: str, output: str, jobs: str = "1") -> None:
    PhraseModel.keeps_cases = False  # no later pass would read them
    model = Model.read(find_model(like))
    lent = model.featurizer.for_feature_set(load_feature_set(features), None, like)
    with tempfile.TemporaryDirectory(dir=".") as scratch, showing_progress():
        store = ChunkStore(read_examples(questions), Path(scratch))
        featurizer = tune_featurizer(lent, store, Path(scratch), seed=0, jobs=int(jobs), folds=0)
    replace(model, featurizer=featurizer).write(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
