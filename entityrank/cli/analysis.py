"""The commands that put a model to work, or examine a model or a data set."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

import entityrank
from entityrank._runtime.progress import log, showing_progress
from entityrank.cli import options
from entityrank.errors import InputError

if TYPE_CHECKING:
    from entityrank.report.result import Result

_IDS_SHOWN = 3

Html = Annotated[Path | None, Option("--html", metavar="FILE", help="Also write the report as a web page.")]
By = Annotated[str | None, Option(metavar="FIELD", help="Also give accuracy for each value of this field.")]
Table = Annotated[
    Literal["latex", "markdown", "csv"] | None,
    Option("--table", help="Print the report in this form, unless --json is given."),
]


def ablate(
    tables: Annotated[
        list[Path], Argument(metavar="DIR...|SRC...", help="Feature tables, or training questions.")
    ],
    valid: Annotated[list[Path], Option(metavar="SRC", help="The questions to score. May be repeated.")],
    only: Annotated[
        list[str] | None,
        Option(metavar="NAME[+NAME]", help="Try just this template, or these together. May be repeated."),
    ] = None,
    alone: Annotated[bool, Option(help="Also train on each template alone.")] = True,
    train_limit: Annotated[
        int | None, Option(min=1, metavar="N", help="Train on the first so many questions.")
    ] = None,
    seeds: Annotated[int, Option(min=1, metavar="N", help="Train with this many seeds, from --seed up.")] = 3,
    refit: Annotated[
        bool, Option("--refit", help="Fit the first stage anew in each run. Needs questions, not tables.")
    ] = False,
    learner: Annotated[Literal["lambdamart", "linear"], Option(help="As for train.")] = "lambdamart",
    trees: Annotated[int | None, Option(metavar="N", help="As for train.")] = None,
    leaves: Annotated[int | None, Option(metavar="N", help="As for train.")] = None,
    learning_rate: Annotated[float | None, Option(help="As for train.")] = None,
    as_json: options.Json = False,
    table: Table = None,
    html: Html = None,
    limit: options.Limit = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = 1,
    features: Annotated[
        str | None,
        Option(
            metavar="NAME|FILE.toml", help="The feature set for questions; for tables, your own templates."
        ),
    ] = None,
    format: options.Format = None,
    columns: options.Columns = None,
    skip_bad: options.SkipBad = False,
) -> None:
    """Retrain without each template, and with each alone."""
    from entityrank.cli.toolkit import _given
    from entityrank.features.table import is_table

    if folder := next(filter(is_table, valid), None):
        raise InputError(f"{folder} is a feature table; give --valid the questions themselves")
    source = options.Input(valid, format, skip_bad, columns)
    are_tables = any(map(is_table, tables))
    chosen = _given(features=features, n_estimators=trees, num_leaves=leaves, learning_rate=learning_rate)
    with showing_progress():
        result = entityrank.ablate(
            *(tables if are_tables else ()),
            train=None if are_tables else options.Input(tables, format, skip_bad, columns).examples(),
            valid=source.examples(limit),
            ranker=entityrank.EntityRanker(learner=learner, random_state=seed, n_jobs=jobs, **chosen),
            only=only or (),
            alone=alone,
            train_limit=train_limit,
            seeds=seeds,
            refit=refit,
        )
    show(result, source, as_json, table, html)


def explain(
    model: options.ModelName,
    sources: options.Sources,
    id: Annotated[
        str | None, Option("--id", metavar="ID", help="The question; by default the first.")
    ] = None,
    against: Annotated[
        str | None, Option(metavar="NAME", help="Set the winner against this candidate, not the runner-up.")
    ] = None,
    as_json: options.Json = False,
    table: Table = None,
    html: Html = None,
    features: options.OwnTemplates = None,
    pipeline: options.Pipeline = None,
    format: options.Format = None,
    columns: options.Columns = None,
    skip_bad: options.SkipBad = False,
) -> None:
    """Show why a model chose its answer to one question."""
    scorer = entityrank.load_scorer(model, features=features, pipeline=pipeline)
    source = options.Input(sources, format, skip_bad, columns)
    show(entityrank.explain(scorer, _find(source, id), against=against), source, as_json, table, html)


def compare(
    models: Annotated[
        list[str],
        Argument(
            metavar="MODEL|PREDICTIONS...",
            help="Models, baselines and files of predictions; each is tested against the first.",
        ),
    ],
    on: Annotated[list[Path], Option(metavar="SRC", help="The questions to score. May be repeated.")],
    by: By = None,
    as_json: options.Json = False,
    table: Table = None,
    html: Html = None,
    limit: options.Limit = None,
    jobs: options.Jobs = 1,
    features: options.OwnTemplates = None,
    pipeline: options.Pipeline = None,
    format: options.Format = None,
    columns: options.Columns = None,
    skip_bad: options.SkipBad = False,
    device: options.Device = "cpu",
) -> None:
    """Score several models on the same questions."""
    from entityrank.analysis.comparison import named_scorers

    scorers = named_scorers(models, features=features, pipeline=pipeline, device=device)
    source = options.Input(on, format, skip_bad, columns)
    with showing_progress():
        result = entityrank.compare(scorers, source.examples(limit), by=by, jobs=jobs)
    show(result, source, as_json, table, html)


def audit(
    sources: options.Sources,
    models: Annotated[
        list[str] | None,
        Option(
            "--model", metavar="MODEL|PREDICTIONS", help="Score this beside the baselines. May be repeated."
        ),
    ] = None,
    train: Annotated[
        list[Path] | None,
        Option(metavar="SRC", help="Look for overlap with these questions. May be repeated."),
    ] = None,
    hard: Annotated[
        Path | None, Option(metavar="FILE.jsonl[.gz]", help="Write the questions that every scorer fails.")
    ] = None,
    csv: Annotated[Path | None, Option(metavar="FILE.csv", help="Write a row for each question.")] = None,
    by: By = None,
    as_json: options.Json = False,
    table: Table = None,
    html: Html = None,
    limit: options.Limit = None,
    jobs: options.Jobs = 1,
    features: options.OwnTemplates = None,
    pipeline: options.Pipeline = None,
    format: options.Format = None,
    columns: options.Columns = None,
    skip_bad: options.SkipBad = False,
) -> None:
    """Report how much of a data set shallow features solve."""
    from entityrank.analysis.comparison import named_scorers

    scorers = named_scorers(models or (), features=features, pipeline=pipeline)
    source = options.Input(sources, format, skip_bad, columns)
    training = options.Input(train, format, skip_bad, columns).examples() if train else None
    with showing_progress():
        result = entityrank.audit(source.examples(limit), models=scorers, train=training, by=by, jobs=jobs)
    show(result, source, as_json, table, html)
    if csv:
        result.save_csv(csv)
    if hard:
        log.info("Wrote %s hard questions to %s", f"{entityrank.write_examples(result.hard, hard):,}", hard)


def _find(source: options.Input, id: str | None) -> "entityrank.Example":
    first_ids: list[str] = []
    for example in source.examples():
        if id in (None, example.id):
            return example
        if len(first_ids) < _IDS_SHOWN:
            first_ids.append(example.id)
    raise InputError(f"no question has the id {id!r}; the first ids are {', '.join(map(repr, first_ids))}")


def show(
    result: "Result", source: options.Input, as_json: bool, table: str | None, html: Path | None = None
) -> None:
    if as_json:
        print(json.dumps({**result.to_record(), "skipped": source.skipped}))
    else:
        print(result.to_table(table).rstrip("\n") if table else result)
    if html:
        result.save_html(html)


def evaluate(
    model: options.ModelName,
    sources: options.Sources,
    no_answer_threshold: Annotated[
        float | None,
        Option(metavar="P", help="Abstain where no answer is likelier, and not where `predict` does."),
    ] = None,
    as_json: options.Json = False,
    table: Table = None,
    limit: options.Limit = None,
    jobs: options.Jobs = 1,
    features: options.OwnTemplates = None,
    pipeline: options.Pipeline = None,
    format: options.Format = None,
    columns: options.Columns = None,
    skip_bad: options.SkipBad = False,
    device: options.Device = "cpu",
) -> None:
    """Score a model on questions with answers."""
    scorer = entityrank.load_scorer(model, features=features, pipeline=pipeline, device=device)
    source = options.Input(sources, format, skip_bad, columns)
    with showing_progress():
        result = entityrank.evaluate(
            scorer, source.examples(limit), jobs=jobs, no_answer_threshold=no_answer_threshold
        )
    if as_json:
        print(json.dumps({"questions": result.questions, "skipped": source.skipped, **result.to_record()}))
    elif table:
        print(result.to_table(table).rstrip("\n"))
    else:
        figures = result._figures()
        figures["Questions"] += f" ({source.skipped:,} skipped)" if source.skipped else ""
        print("\n".join(f"{name:<22}{value}" for name, value in figures.items()))


def predict(
    model: options.ModelName,
    sources: options.Sources,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE.jsonl", help="Write here, not to standard output."),
    ] = None,
    limit: options.Limit = None,
    jobs: options.Jobs = 1,
    scheduler: options.Scheduler = None,
    features: options.OwnTemplates = None,
    pipeline: options.Pipeline = None,
    format: options.Format = None,
    columns: options.Columns = None,
    skip_bad: options.SkipBad = False,
    device: options.Device = "cpu",
) -> None:
    """Rank each question's candidates, as a line of JSON."""
    from entityrank.data.io import write_json_lines
    from entityrank.ranking.scorer import stream_rankings

    source = options.Input(sources, format, skip_bad, columns)
    scorer = entityrank.load_scorer(model, features=features, pipeline=pipeline, device=device)
    rankings = stream_rankings(scorer, source.examples(limit), jobs=jobs, scheduler=scheduler)
    records = (ranking.to_record() for ranking in rankings)
    with showing_progress():
        if output:
            log.info("Wrote %s rankings to %s", f"{write_json_lines(records, output):,}", output)
        else:
            for record in records:
                print(json.dumps(record))
