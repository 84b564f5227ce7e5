"""From a `MODEL` argument to a scorer."""

from pathlib import Path

import entityrank
from entityrank.learners.baselines import BASELINES, Baseline
from entityrank.learners.scorer import Scorer
from entityrank.pipeline.feature_set import Features
from entityrank.storage.archive import stored_kind


def load_scorer(
    model: str | Path, *, features: Features | None = None, pipeline: str | None = None
) -> Scorer:
    """A model file of any kind, a shipped model's name or a baseline's. `features` supplies the user's templates."""
    is_file = Path(model).is_file()
    if str(model) in BASELINES and not is_file:
        return Baseline(str(model))
    # The package imports each class on first use, so only one of torch and LightGBM need load.
    match stored_kind(model) if is_file else None:
        case "reader":
            return entityrank.NeuralReader.load(model)
        case "ensemble":
            return entityrank.Ensemble.load(model, features=features, pipeline=pipeline)
        case "reranker":
            return entityrank.Reranker.load(model, features=features, pipeline=pipeline)
    return entityrank.EntityRanker.load(model, features=features, pipeline=pipeline)
