"""The commands for many questions: into a spreadsheet, into a model, or over HTTP."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import entityrank
from entityrank.cli import options
from entityrank.cli.asking import AskedModel, Documents, MinProbability, Passages
from entityrank.errors import InputError
from entityrank.progress import log, showing_progress


def batch(
    questions: Annotated[
        Path,
        Argument(
            metavar="QUESTIONS", help="One a line; or a table with question, and perhaps file and answers."
        ),
    ],
    documents: Documents,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="The .csv, .xlsx or .jsonl file to write.")
    ] = None,
    each_file: Annotated[bool, Option("--each-file", help="Put every question to every file.")] = False,
    model: AskedModel = None,
    min_probability: MinProbability = None,
    passages: Passages = 5,
    as_json: options.Json = False,
    jobs: options.Jobs = 1,
    features: options.OwnTemplates = None,
    pipeline: options.Pipeline = None,
    format: options.Format = None,
) -> None:
    """Answer many questions from your documents, into a spreadsheet."""
    settings = _settings(model, min_probability, features, pipeline)
    with showing_progress():
        result = entityrank.batch(
            questions,
            *documents,
            each_file=each_file,
            output=output,
            passages=passages,
            format=format,
            jobs=jobs,
            **settings,
        )

    from entityrank.analysis.terminal import render_text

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
    documents: Documents,
    output: options.ModelOutput,
    model: Annotated[str, Option("--model", metavar="MODEL", help="The model to start from.")] = "wh",
    seed: options.Seed = 0,
    format: options.Format = None,
) -> None:
    """Tune a model on your own answered questions."""
    with showing_progress():
        entityrank.adapt(questions, *documents, model=model, format=format, seed=seed).save(output)
    log.info("Wrote %s; check it with batch --model, on other questions", output)


def serve(
    documents: Documents,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Where to listen. There is no authentication.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 takes a free one.")] = 8377,
    allow_host: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A further name for the Host header, as behind a proxy."),
    ] = None,
    model: AskedModel = None,
    min_probability: MinProbability = None,
    features: options.OwnTemplates = None,
    pipeline: options.Pipeline = None,
    format: options.Format = None,
    skip_bad: options.SkipBad = False,
) -> None:
    """Answer questions about your documents on a local page, and over HTTP."""
    settings = _settings(model, min_probability, features, pipeline)
    on_bad = options.Input(documents, format, skip_bad).on_bad
    entityrank.serve(
        *documents,
        host=host,
        port=port,
        allowed_hosts=allow_host or (),
        format=format,
        on_bad=on_bad,
        **settings,
    )


def _settings(
    model: str | None, min_probability: float | None, features: str | None, pipeline: str | None
) -> dict[str, Any]:
    settings: dict[str, Any] = {"model": model}
    if features or pipeline:
        if not model:
            raise InputError("--features and --pipeline apply to one model; name it with --model")
        settings["model"] = entityrank.load_scorer(model, features=features, pipeline=pipeline)
    return settings if min_probability is None else settings | {"min_probability": min_probability}
