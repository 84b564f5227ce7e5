"""The commands that put many questions to one's own documents."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import entityrank
from entityrank._runtime.progress import log, showing_progress
from entityrank.cli import options
from entityrank.qa import defaults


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

    from entityrank.report.terminal import render_text

    print(
        json.dumps(result.to_record(), default=str)
        if as_json
        else render_text(result._report(with_answers=not output))
    )
    if output:
        log.info("Wrote the answers to %s", output)


def adapt(
    questions: Annotated[
        Path, Argument(metavar="QUESTIONS", help="A table with question and answers, and perhaps file.")
    ],
    documents: options.Documents,
    output: options.ModelOutput,
    model: Annotated[str, Option("--model", metavar="MODEL", help="The model to start from.")] = "wh",
    seed: options.Seed = 0,
    format: options.Format = None,
) -> None:
    """Tune a model on your own answered questions."""
    with showing_progress():
        entityrank.adapt(questions, *documents, model=model, format=format, seed=seed).save(output)
    log.info("Wrote %s; check it with batch --model, on other questions", output)
