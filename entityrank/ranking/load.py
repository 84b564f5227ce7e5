"""From a `MODEL` argument to a scorer."""

from pathlib import Path

import entityrank
from entityrank._runtime.archive import stored_kind
from entityrank.features.feature_set import Features
from entityrank.models import shipped_models
from entityrank.ranking.baselines import BASELINES, Baseline
from entityrank.ranking.scorer import Scorer
from entityrank.ranking.transformer import TransformerScorer, with_reader


def load_scorer(
    model: str | Path, *, features: Features | None = None, pipeline: str | None = None, device: str = "cpu"
) -> Scorer:
    """Open whatever the commands take as `MODEL`.

    Parameters
    ----------
    model : path or str
        A model file of any kind, or the name of a shipped model or of a baseline. `transformer` is a
        pretrained reader alone, and `transformer:READER` or `wh-transformer:READER` names another, on the
        Hugging Face Hub or in a folder.
    features : optional
        Supplies the user's own templates, if the model has any.
    pipeline : str, optional
        A spaCy pipeline to use in place of the model's.
    device : "cpu", "auto", "cuda" or "mps"
        Where neural readers rank, even inside an ensemble. All else runs on the CPU.

    Returns
    -------
    An object with `rank`, `predict`, `predict_proba`, `decision_function` and `score`.
    """
    is_file = Path(model).is_file()
    if str(model) in BASELINES and not is_file:
        return Baseline(str(model))
    name, _, reader = str(model).partition(":")
    if name == TransformerScorer.name and not is_file:
        return TransformerScorer(reader) if reader else TransformerScorer()
    if reader and not is_file and (name in shipped_models() or Path(name).is_file()):
        return with_reader(load_scorer(name, features=features, pipeline=pipeline), reader)
    # The package imports each class on first use, so only one of torch and LightGBM need load.
    match stored_kind(model if is_file else shipped_models().get(str(model), "")):
        case "reader":
            return entityrank.NeuralReader.load(model, device=device)
        case "ensemble":
            return entityrank.Ensemble.load(model, features=features, pipeline=pipeline, device=device)
        case "reranker":
            return entityrank.Reranker.load(model, features=features, pipeline=pipeline, device=device)
    return entityrank.EntityRanker.load(model, features=features, pipeline=pipeline)
