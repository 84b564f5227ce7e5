"""Arguments and options that several commands share."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from typer import Argument, Option

import entityrank
from entityrank._runtime.progress import log
from entityrank.errors import InputError

Record = TypeVar("Record")

_MOST_SKIPS_SHOWN = 5

Sources = Annotated[list[Path], Argument(metavar="SRC...", help="Files, folders or archives.")]
ModelName = Annotated[str, Argument(metavar="MODEL", help="A model file, a shipped model or a baseline.")]
ModelOutput = Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The model file to write.")]
Format = Annotated[
    str | None, Option("--format", metavar="NAME", help="The input's format, if not recognised.")
]
Columns = Annotated[
    str | None,
    Option(
        "--columns",
        metavar="FIELD=NAME,...",
        help="Your names for the fields, as in passage=body,question=ask,answers=gold,candidates=a+b.",
    ),
]
Limit = Annotated[int | None, Option(min=1, metavar="N", help="Stop after this many questions.")]
SkipBad = Annotated[bool, Option("--skip-bad", help="Count and skip malformed records instead of stopping.")]
Jobs = Annotated[int, Option("--jobs", "-j", metavar="N", help="Cores to use; -1 for all.")]
Seed = Annotated[int, Option(min=0, max=2**31 - 1, metavar="N", help="The seed of every random choice.")]
Pipeline = Annotated[str | None, Option(metavar="NAME|DIR", help="The spaCy pipeline, if not the usual one.")]
OwnTemplates = Annotated[
    str | None, Option("--features", metavar="FILE.toml", help="Supplies your own templates.")
]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")]
Device = Annotated[Literal["auto", "cpu", "cuda", "mps"], Option(help="Where neural readers run.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Documents = Annotated[
    list[Path], Argument(metavar="DOC...", help="Files, folders or archives; or one index.")
]
AskedModel = Annotated[
    str | None,
    Option(
        "--model", metavar="MODEL", help="By default a shipped one that suits the question and its language."
    ),
]
MinProbability = Annotated[
    float,
    Option(min=0, max=1, metavar="P", help="An answer this likely is sure; a less likely one is a guess."),
]
Passages = Annotated[int, Option(min=1, metavar="N", help="The most passages to read.")]


def asked_model(model: str | None, features: str | None, pipeline: str | None) -> Any:
    """The `model` argument for these options: a name, or a scorer loaded with its templates and pipeline."""
    if not (features or pipeline):
        return model
    if not model:
        raise InputError("--features and --pipeline apply to one model; name it with --model")
    return entityrank.load_scorer(model, features=features, pipeline=pipeline)


class Input:
    """A command's sources, and the count of bad records skipped in them."""

    def __init__(
        self, sources: Sequence[Path], format: str | None, skip_bad: bool, columns: str | None = None
    ) -> None:
        self._sources, self._format, self._columns = sources, format, columns
        self.on_bad = self._skip if skip_bad else None
        self.skipped = 0

    def examples(self, limit: int | None = None) -> Iterator["entityrank.Example"]:
        return self._reporting(
            entityrank.read_examples(
                *self._sources, format=self._format, limit=limit, on_bad=self.on_bad, columns=self._columns
            )
        )

    def documents(self) -> Iterator["entityrank.Document"]:
        return self._reporting(
            entityrank.read_documents(*self._sources, format=self._format, on_bad=self.on_bad)
        )

    def _skip(self, error: InputError) -> None:
        self.skipped += 1
        if self.skipped <= _MOST_SKIPS_SHOWN:
            log.warning("Skipping %s", error)

    def _reporting(self, records: Iterator[Record]) -> Iterator[Record]:
        try:
            yield from records
        finally:  # a limit may stop the reading early
            if self.skipped:
                log.warning("Skipped %d bad record(s)", self.skipped)
