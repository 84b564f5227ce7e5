"""Train the phrase network alone, with no copies for folds: phrase_network.py QUESTIONS WORDS.model OUTPUT.model.

The output serves only as `extract --like`, on other questions, from which the trees then grow.
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from entityrank import read_examples
from entityrank.learners.model import Model
from entityrank.pipeline.cross_fitting import tune_featurizer
from entityrank.pipeline.feature_set import load_feature_set
from entityrank.pipeline.spool import Spool
from entityrank.progress import showing_progress


def main(questions: str, words: str, output: str, jobs: str = "1") -> None:
    model = Model.read(words)
    lent = model.featurizer.lend(load_feature_set("wh"), None, words)
    with tempfile.TemporaryDirectory(dir=".") as scratch, showing_progress():
        spool = Spool(read_examples(questions), Path(scratch))
        featurizer = tune_featurizer(lent, spool, Path(scratch), seed=0, jobs=int(jobs), folds=0)
    replace(model, featurizer=featurizer).write(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
