"""The commands under `entityrank neural`."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import typer
from typer import Option

from entityrank._runtime.progress import log, showing_progress
from entityrank.cli import options
from entityrank.errors import InputError

Reader = Literal[
    "stanford-ar", "attentive", "as", "cas", "ga", "aoa",
    "deep-lstm", "impatient", "memnn", "iterative", "epireader",
    "match-lstm", "bidaf", "dcn", "r-net",
]  # fmt: skip

commands = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Neural readers, in torch.")


@commands.command()
def train(
    sources: options.Sources,
    output: options.ModelOutput,
    reader: Annotated[
        Reader, Option(metavar="NAME", help=f"The architecture: {', '.join(get_args(Reader))}.")
    ] = "stanford-ar",
    preset: Annotated[
        Literal["quick", "hour", "paper", "gpu", "paper-cbt"],
        Option(help="Settings for minutes or an hour on a CPU, the published ones, or for minutes on a GPU."),
    ] = "quick",
    changes: Annotated[
        list[str] | None, Option("--set", metavar="NAME=VALUE", help="Change a setting, such as cell=gru.")
    ] = None,
    embeddings: Annotated[
        str | None, Option(metavar="FILE|spacy|random", help="Where the word vectors start.")
    ] = None,
    valid: Annotated[
        Path | None, Option(metavar="SRC", help="Stop early on these, not on held-out groups.")
    ] = None,
    device: options.Device = "auto",
    max_minutes: Annotated[float | None, Option(metavar="N", help="Stop after this long.")] = None,
    cpu_minutes: Annotated[
        float | None, Option(metavar="N", help="Stop at this much processor time in training, over all runs.")
    ] = None,
    checkpoint: Annotated[
        Path | None, Option(metavar="FILE", help="Save progress here, and resume from it if it exists.")
    ] = None,
    limit: options.Limit = None,
    seed: options.Seed = 0,
    format: options.Format = None,
    columns: options.Columns = None,
    skip_bad: options.SkipBad = False,
) -> None:
    """Train a neural reader."""
    from entityrank.neural.settings import choose_settings, require_torch

    given = {"embeddings": embeddings, "seed": seed} | dict(map(_setting, changes or ()))
    settings = choose_settings(reader, preset, given)
    source = options.Input(sources, format, skip_bad, columns)
    require_torch()
    from entityrank.neural.training.cache import files_key
    from entityrank.neural.training.loop import train_reader

    with showing_progress():
        model = train_reader(
            source.examples(limit),
            settings,
            valid=options.Input([valid], format, skip_bad, columns).examples() if valid else None,
            device=device,
            max_minutes=max_minutes,
            cpu_minutes=cpu_minutes,
            checkpoint=checkpoint,
            cache_key=files_key(sources, format, columns, limit, skip_bad),
        )
    model.write(output)
    log.info("Wrote %s", output)


@commands.command()
def curve(model: Annotated[Path, typer.Argument(metavar="MODEL", help="A trained reader.")]) -> None:
    """Print a reader's learning curve, as a line of JSON for each check."""
    from entityrank.neural.settings import require_torch

    require_torch()
    from entityrank.models import find_model
    from entityrank.neural.model import ReaderModel

    for check in ReaderModel.read(find_model(model)).curve:
        print(json.dumps(check._asdict()))


def _setting(change: str) -> tuple[str, Any]:
    name, equals, text = (part.strip() for part in change.partition("="))
    if not equals:
        raise InputError(f"--set takes NAME=VALUE, such as hidden_size=128, not {change!r}")
    try:
        value = json.loads(text.lower())
    except ValueError:
        value = text
    return name.replace("-", "_"), value
