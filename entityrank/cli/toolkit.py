"""The commands that lead from text to a model, export its features, or make one model of several."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

import entityrank
from entityrank._runtime.progress import log, showing_progress, track
from entityrank.cli import options


def make_cloze(
    sources: options.Sources,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE.jsonl[.gz]", help="The question file.")],
    style: Annotated[
        Literal["highlights", "next-sentence", "in-place", "any-word", "last-word"],
        Option(
            help="Blank an entity of a story's highlights or of a book's next sentence, a noun inside the "
            "passage, any repeated word, or a clause's last word as in LAMBADA."
        ),
    ] = "highlights",
    anonymize: Annotated[bool, Option("--anonymize", help="Replace names by @entityN (highlights).")] = False,
    as_written: Annotated[
        bool,
        Option("--as-written", help="Keep the text as it is, and blank dates and numbers too (highlights)."),
    ] = False,
    word_class: Annotated[
        Literal["entity", "noun"], Option(help="What to blank (next-sentence).")
    ] = "entity",
    entities: Annotated[Literal["rules", "spacy"], Option(help="How to find entities.")] = "rules",
    limit: options.Limit = None,
    seed: options.Seed = 0,
    pipeline: options.Pipeline = None,
    format: options.Format = None,
    skip_bad: options.SkipBad = False,
) -> None:
    """Make cloze questions from unlabelled text."""
    source = options.Input(sources, format, skip_bad)
    with showing_progress():
        examples = entityrank.make_cloze(
            source.documents(),
            style=style,
            anonymize=anonymize,
            as_written=as_written,
            word_class=word_class,
            entities=entities,
            seed=seed,
            limit=limit,
            pipeline=pipeline,
        )
        count = entityrank.write_examples(track(examples, "Making questions", limit), output)
    log.info("Wrote %s questions to %s", f"{count:,}", output)


def extract(
    sources: options.Sources,
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="The feature table's folder.")],
    features: Annotated[
        str | None,
        Option(
            metavar="NAME|FILE.toml",
            help="full (the default), another built-in set such as fast, classical or wh, or your own.",
        ),
    ] = None,
    like: Annotated[
        str | None,
        Option(
            metavar="DIR|MODEL", help="Reuse this one's fitted components, and by default its feature set."
        ),
    ] = None,
    tune: Annotated[
        bool, Option("--tune", help="Let the components of --like go on learning from these questions.")
    ] = False,
    valid_fraction: Annotated[
        float, Option(help="The share of questions to hold out, in whole groups.")
    ] = 0.1,
    limit: options.Limit = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = 1,
    scheduler: options.Scheduler = None,
    pipeline: options.Pipeline = None,
    format: options.Format = None,
    columns: options.Columns = None,
    skip_bad: options.SkipBad = False,
) -> None:
    """Turn questions into a feature table."""
    with showing_progress(stages=True):
        table = entityrank.extract(
            options.Input(sources, format, skip_bad, columns).examples(limit),
            output,
            features=features,
            like=like,
            tune=tune,
            validation_fraction=valid_fraction,
            pipeline=pipeline,
            seed=seed,
            jobs=jobs,
            scheduler=scheduler,
        )
    counts = f"{table.questions:,} questions ({table.set_aside:,} held out), {len(table.columns)} columns"
    log.info("Wrote %s to %s", counts, output)


def train(
    tables: Annotated[list[Path], Argument(metavar="DIR...", help="Feature tables.")],
    output: options.ModelOutput,
    valid: Annotated[
        Path | None,
        Option(metavar="SRC|DIR", help="Stop early on these, and train on the held-out groups too."),
    ] = None,
    learner: Annotated[
        Literal["lambdamart", "linear"], Option(help="Trees, or one weight a column.")
    ] = "lambdamart",
    trees: Annotated[int | None, Option(metavar="N", help="The most trees.")] = None,
    leaves: Annotated[int | None, Option(metavar="N", help="Leaves in a tree.")] = None,
    learning_rate: Annotated[float | None, Option(help="The weight of each tree.")] = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = 1,
    features: options.OwnTemplates = None,
    format: options.Format = None,
    columns: options.Columns = None,
    skip_bad: options.SkipBad = False,
) -> None:
    """Train a ranker on feature tables."""
    from entityrank.features.table import is_table

    source = options.Input([valid] if valid else [], format, skip_bad, columns)
    chosen = _given(features=features, n_estimators=trees, num_leaves=leaves, learning_rate=learning_rate)
    ranker = entityrank.EntityRanker(learner=learner, random_state=seed, n_jobs=jobs, **chosen)
    with showing_progress(stages=True):
        ranker.fit_tables(*tables, valid=source.examples() if valid and not is_table(valid) else valid)
    ranker.save(output)
    log.info("Wrote %s, trained on %s questions", output, f"{ranker.model_.questions:,}")
    if ranker.answer_in_candidates_ is not None:
        log.info("Answer in candidates: %s", f"{ranker.answer_in_candidates_:.1%}")


def _given(**values: Any) -> dict[str, Any]:
    """The options that the user set, so that the defaults stand in the library alone."""
    return {name: value for name, value in values.items() if value is not None}


def export(
    table: Annotated[Path, Argument(metavar="DIR", help="A feature table.")],
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE.svm|.csv|.parquet", help="Its ending gives the format.")
    ],
    part: Annotated[Literal["all", "training", "held-out"], Option(help="The questions to write.")] = "all",
) -> None:
    """Write a feature table as one file, for other ranking tools."""
    log.info("Wrote %s rows to %s", f"{entityrank.export(table, output, part=part):,}", output)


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
    _report(output, dict(zip(models, joined.weights_.tolist(), strict=True)))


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
    _report(output, reranker.weights_)


def _report(output: Path, weights: dict[str, float]) -> None:
    log.info(
        "Wrote %s, with the weights %s", output, ", ".join(f"{name} {w:.2f}" for name, w in weights.items())
    )
