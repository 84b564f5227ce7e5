"""The commands that put a model to work."""

import json
from pathlib import Path
from typing import Annotated

from typer import Option

import entityrank
from entityrank.cli import options
from entityrank.cli.examining import Table
from entityrank.progress import log, showing_progress


def evaluate(
    model: options.ModelName,
    sources: options.Sources,
    no_answer_threshold: Annotated[
        float,
        Option(metavar="P", help="If some questions are unanswerable, abstain where no answer is likelier."),
    ] = 0.5,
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
    from entityrank.data.writing import write_json_lines
    from entityrank.learners.scorer import stream_rankings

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
