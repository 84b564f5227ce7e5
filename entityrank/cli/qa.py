"""The commands for questions about one's own documents."""

import json
import os
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import entityrank
from entityrank._runtime.progress import log, showing_progress
from entityrank._runtime.text_file import unescaped
from entityrank.cli import options
from entityrank.errors import InputError
from entityrank.qa import defaults


def ask(
    question: Annotated[
        str, Argument(metavar="QUESTION", help='"Who bought the mill?" or "___ bought the mill".')
    ],
    documents: options.Documents,
    model: options.AskedModel = None,
    min_probability: options.MinProbability = defaults.MIN_PROBABILITY,
    top: Annotated[int, Option(min=1, metavar="N", help="The most answers to list.")] = defaults.TOP,
    passages: options.Passages = defaults.PASSAGES,
    as_json: options.Json = False,
    html: Annotated[
        Path | None, Option("--html", metavar="FILE", help="Also write the answers as a web page.")
    ] = None,
    features: options.OwnTemplates = None,
    pipeline: options.Pipeline = None,
    format: options.Format = None,
    skip_bad: options.SkipBad = False,
) -> None:
    """Answer a question from your documents."""
    source = options.Input(documents, format, skip_bad)
    _check_order(question, documents)
    question = unescaped(question)

    from entityrank.models import shipped_models
    from entityrank.qa.ask import model_for

    name, scorer = model, None
    with showing_progress():
        if features or pipeline:
            name = model or model_for(question)
            scorer = entityrank.load_scorer(
                model or shipped_models()[name], features=features, pipeline=pipeline
            )
        answers = entityrank.ask(
            question,
            *documents,
            model=scorer or model,
            min_probability=min_probability,
            top=top,
            passages=passages,
            format=format,
            on_bad=source.on_bad,
        )
    answers = replace(answers, model=name or answers.model)
    print(json.dumps(answers.to_record()) if as_json else answers)
    if html:
        answers.save_html(html)


def index(
    documents: Annotated[
        list[Path] | None, Argument(metavar="DOC...", help="Files, folders or archives.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="DIR", help="The index's folder.")
    ] = None,
    update: Annotated[
        Path | None, Option(metavar="INDEX", help="Instead, read the new and changed files of this index.")
    ] = None,
    drop_missing: Annotated[
        bool,
        Option(
            "--drop-missing",
            help="With --update, drop the documents of a folder that is gone, empty or closed.",
        ),
    ] = False,
    format: options.Format = None,
    skip_bad: options.SkipBad = False,
) -> None:
    """Save an index that ask accepts in place of documents."""
    source = options.Input(documents or [], format, skip_bad)
    with showing_progress():
        if update and not (documents or output or format):
            built, output = (
                entityrank.update_index(update, drop_missing=drop_missing, on_bad=source.on_bad),
                update,
            )
        elif documents and output and not (update or drop_missing):
            built = entityrank.build_index(*documents, output=output, format=format, on_bad=source.on_bad)
        else:
            raise InputError("give either `DOC... -o DIR` for a new index, or only `--update INDEX`")
    skipped = f" ({source.skipped:,} skipped)" if source.skipped else ""
    log.info(
        "Wrote %s to %s", f"{built.documents:,} document(s){skipped} in {len(built):,} passage(s)", output
    )


def calibrate(
    model: Annotated[str, Argument(metavar="MODEL", help="A model file or a shipped model.")],
    sources: Annotated[
        list[Path],
        Argument(metavar="SRC...", help="Questions with answers, which the model was not trained on."),
    ],
    output: options.ModelOutput,
    limit: options.Limit = None,
    seed: options.Seed = 0,
    features: options.OwnTemplates = None,
    pipeline: options.Pipeline = None,
    format: options.Format = None,
    columns: options.Columns = None,
    skip_bad: options.SkipBad = False,
) -> None:
    """Teach a model to tell when a text holds no answer."""
    source = options.Input(sources, format, skip_bad, columns)
    ranker = entityrank.load_scorer(model, features=features, pipeline=pipeline)
    with showing_progress():
        entityrank.calibrate(ranker, list(source.examples(limit)), seed=seed).save(output)
    log.info("Wrote the model, with a no-answer score, to %s", output)


def _check_order(question: str, documents: list[Path]) -> None:
    """Name the two usual slips, and before the slow imports."""
    missing = next((path for path in documents if not os.path.exists(path.expanduser())), None)  # noqa: PTH110
    if missing:
        is_slip = os.path.exists(question) or " " not in question.strip()  # noqa: PTH110
        remedy = "give the question first, in quotes, and then the documents" if is_slip else "check the path"
        raise InputError(f"{missing}: there is no such file or folder; {remedy}")


def serve(
    documents: options.Documents,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Where to listen. There is no authentication.")
    ] = defaults.HOST,
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 takes a free one.")] = defaults.PORT,
    allow_host: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A further name for the Host header, as behind a proxy."),
    ] = None,
    model: options.AskedModel = None,
    min_probability: options.MinProbability = defaults.MIN_PROBABILITY,
    features: options.OwnTemplates = None,
    pipeline: options.Pipeline = None,
    format: options.Format = None,
    skip_bad: options.SkipBad = False,
) -> None:
    """Answer questions about your documents on a local page, and over HTTP."""
    on_bad = options.Input(documents, format, skip_bad).on_bad
    entityrank.serve(
        *documents,
        host=host,
        port=port,
        allowed_hosts=allow_host or (),
        format=format,
        on_bad=on_bad,
        model=options.asked_model(model, features, pipeline),
        min_probability=min_probability,
    )
