"""The command that hands features to other tools."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import entityrank
from entityrank.progress import log


def export(
    table: Annotated[Path, Argument(metavar="DIR", help="A feature table.")],
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE.svm|.csv|.parquet", help="Its ending gives the format.")
    ],
    part: Annotated[Literal["all", "training", "held-out"], Option(help="The questions to write.")] = "all",
) -> None:
    """Write a feature table as one file, for other ranking tools."""
    log.info("Wrote %s rows to %s", f"{entityrank.export(table, output, part=part):,}", output)
