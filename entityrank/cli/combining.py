"""The commands that make one model of several."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import entityrank
from entityrank.cli import options
from entityrank.progress import log, showing_progress

Valid = Annotated[
    Path, Option(metavar="SRC", help="Tune the weights on these, which no model was trained on.")
]


def ensemble(
    models: Annotated[
        list[str], Argument(metavar="MODEL...", help="Model files, shipped models or baselines.")
    ],
    valid: Valid,
    output: options.ModelOutput,
    limit: options.Limit = None,
    features: options.OwnTemplates = None,
    pipeline: options.Pipeline = None,
    format: options.Format = None,
    columns: options.Columns = None,
    skip_bad: options.SkipBad = False,
) -> None:
    """Join models into one, with tuned weights."""
    source = options.Input([valid], format, skip_bad, columns)
    scorers = [entityrank.load_scorer(model, features=features, pipeline=pipeline) for model in models]
    with showing_progress():
        joined = entityrank.Ensemble(scorers).fit(source.examples(limit))
    joined.save(output)
    _report(output, dict(zip(models, joined.weights.tolist(), strict=True)))


def rerank(
    model: options.ModelName,
    sources: Annotated[
        list[Path], Argument(metavar="SRC...", help="Questions whose passages are the training text.")
    ],
    valid: Valid,
    output: options.ModelOutput,
    best: Annotated[int, Option(min=2, metavar="N", help="The candidates to rescore.")] = 5,
    limit: options.Limit = None,
    features: options.OwnTemplates = None,
    pipeline: options.Pipeline = None,
    format: options.Format = None,
    columns: options.Columns = None,
    skip_bad: options.SkipBad = False,
) -> None:
    """Make a model that rescores another's best candidates with language models."""
    source = options.Input(sources, format, skip_bad, columns)
    reranker = entityrank.Reranker(
        entityrank.load_scorer(model, features=features, pipeline=pipeline), best=best
    )
    with showing_progress():
        reranker.fit(source.examples(limit), valid=options.Input([valid], None, skip_bad, columns).examples())
    reranker.save(output)
    _report(output, reranker.weights)


def _report(output: Path, weights: dict[str, float]) -> None:
    log.info(
        "Wrote %s, with the weights %s", output, ", ".join(f"{name} {w:.2f}" for name, w in weights.items())
    )
