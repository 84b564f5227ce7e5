"""The commands that examine a model or a data set."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

import entityrank
from entityrank.cli import options
from entityrank.errors import InputError
from entityrank.progress import showing_progress

if TYPE_CHECKING:
    from entityrank.analysis.report import Result

Html = Annotated[Path | None, Option("--html", metavar="FILE", help="Also write the report as a web page.")]


def ablate(
    tables: Annotated[list[Path], Argument(metavar="DIR...", help="Feature tables.")],
    valid: Annotated[list[Path], Option(metavar="SRC", help="The questions to score. May be repeated.")],
    only: Annotated[
        list[str] | None,
        Option(metavar="NAME[+NAME]", help="Try just this template, or these together. May be repeated."),
    ] = None,
    alone: Annotated[bool, Option(help="Also train on each template alone.")] = True,
    train_limit: Annotated[
        int | None, Option(min=1, metavar="N", help="Train on the first so many questions.")
    ] = None,
    learner: Annotated[Literal["lambdamart", "linear"], Option(help="As for train.")] = "lambdamart",
    trees: Annotated[int | None, Option(metavar="N", help="As for train.")] = None,
    leaves: Annotated[int | None, Option(metavar="N", help="As for train.")] = None,
    learning_rate: Annotated[float | None, Option(help="As for train.")] = None,
    as_json: options.Json = False,
    html: Html = None,
    limit: options.Limit = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = 1,
    features: options.OwnTemplates = None,
    format: options.Format = None,
    skip_bad: options.SkipBad = False,
) -> None:
    """Retrain without each template, and with each alone."""
    from entityrank.cli.building import _given
    from entityrank.ranking.table import is_table

    if table := next(filter(is_table, valid), None):
        raise InputError(f"{table} is a feature table; give --valid the questions themselves")
    _check_outputs([html], valid)
    source = options.Input(valid, format, skip_bad)
    chosen = _given(features=features, n_estimators=trees, num_leaves=leaves, learning_rate=learning_rate)
    with showing_progress():
        result = entityrank.ablate(
            *tables,
            valid=source.examples(limit),
            ranker=entityrank.EntityRanker(learner=learner, random_state=seed, n_jobs=jobs, **chosen),
            only=only or (),
            alone=alone,
            train_limit=train_limit,
        )
    _show(result, source, as_json, html)


def _check_outputs(outputs: list[Path | None], inputs: list[Path]) -> None:
    """Refuse before the work starts, which can be long."""
    wanted = [output for output in outputs if output]
    for number, output in enumerate(wanted):
        options.Input(inputs, None, False).refuse_to_overwrite(output)
        if output.is_dir():
            raise InputError(f"{output} is a folder; give the name of a file to write")
        if output.resolve() in map(Path.resolve, wanted[:number]):
            raise InputError(f"{output} is named for two outputs; give each its own file")


def _show(result: "Result", source: options.Input, as_json: bool, html: Path | None) -> None:
    print(json.dumps({**result.to_record(), "skipped": source.skipped}) if as_json else result)
    if html:
        result.save_html(html)
