"""From a `MODEL` argument to a scorer."""

from pathlib import Path

from entityrank.ranking.baselines import BASELINES, Baseline
from entityrank.ranking.feature_set import Features
from entityrank.ranking.scorer import Scorer


def load_scorer(
    model: str | Path, *, features: Features | None = None, pipeline: str | None = None
) -> Scorer:
    """A model file, a shipped model's name or a baseline's name. `features` supplies the user's templates."""
    if str(model) in BASELINES and not Path(model).is_file():
        return Baseline(str(model))
    from entityrank.ranking.ranker import EntityRanker  # slow to import, and the baselines do without

    return EntityRanker.load(model, features=features, pipeline=pipeline)
