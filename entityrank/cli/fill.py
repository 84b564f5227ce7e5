"""The commands that put many questions to one's own documents."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import entityrank
from entityrank._runtime.progress import log, showing_progress
from entityrank.cli import options
from entityrank.qa import defaults


def fill(
    table: Annotated[
        Path,
        Argument(metavar="TABLE", help="A column named file, and one for each field; some rows filled in."),
    ],
    documents: options.Documents,
    output: Annotated[
        Path | None,
        Option(
            "--output", "-o", metavar="FILE", help="The .xlsx, .csv or .jsonl file to write. It may be TABLE."
        ),
    ] = None,
    model: Annotated[
        str | None,
        Option(
            "--model",
            metavar="MODEL",
            help="One that adapt saved; or the one that answers a column's heading.",
        ),
    ] = None,
    as_json: options.Json = False,
    jobs: options.Jobs = 1,
    format: options.Format = None,
) -> None:
    """Learn a table's columns from a few filled rows, and fill in the rest."""
    with showing_progress():
        result = entityrank.fill(table, *documents, output=output, model=model, format=format, jobs=jobs)
    _print(result, as_json, output)


def _print(result: Any, as_json: bool, output: Path | None) -> None:
    from entityrank.report.terminal import render_text

    print(json.dumps(result.to_record(), default=str) if as_json else render_text(result._report(not output)))
    if output:
        log.info("Wrote %s", output)


def batch(
    questions: Annotated[
        Path,
        Argument(
            metavar="QUESTIONS", help="One a line; or a table with question, and perhaps file and answers."
        ),
    ],
    documents: options.Documents,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="The .csv, .xlsx or .jsonl file to write.")
    ] = None,
    each_file: Annotated[bool, Option("--each-file", help="Put every question to every file.")] = False,
    model: options.AskedModel = None,
    min_probability: options.MinProbability = defaults.MIN_PROBABILITY,
    passages: options.Passages = defaults.PASSAGES,
    as_json: options.Json = False,
    jobs: options.Jobs = 1,
    features: options.OwnTemplates = None,
    pipeline: options.Pipeline = None,
    format: options.Format = None,
) -> None:
    """Answer many questions from your documents, into a spreadsheet."""
    with showing_progress():
        result = entityrank.batch(
            questions,
            *documents,
            each_file=each_file,
            output=output,
            passages=passages,
            format=format,
            jobs=jobs,
            model=options.asked_model(model, features, pipeline),
            min_probability=min_probability,
        )
    _print(result, as_json, output)


def adapt(
    table: Annotated[
        Path, Argument(metavar="TABLE", help="As for fill; or with columns named question, answers and file.")
    ],
    documents: options.Documents,
    output: options.ModelOutput,
    model: Annotated[
        str | None, Option("--model", metavar="MODEL", help="The model that answers any other question.")
    ] = None,
    seed: options.Seed = 0,
    format: options.Format = None,
) -> None:
    """Save what fill learns from a table, for --model."""
    with showing_progress():
        ranker = entityrank.adapt(table, *documents, model=model, format=format, seed=seed)
    ranker.save(output)

    from entityrank.qa.fill.adapt import columns_of
    from entityrank.qa.fill.result import column_section
    from entityrank.report.elements import Report
    from entityrank.report.terminal import render_text

    print(render_text(Report("Adapt", [], [column_section(columns_of(ranker))])))
    log.info("Wrote %s; give it to fill or batch with --model", output)
