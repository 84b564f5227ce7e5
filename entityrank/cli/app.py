"""The list of commands, and how their failures reach the user."""

import logging
import signal
import sys
from concurrent.futures import BrokenExecutor
from typing import Annotated, NoReturn

import typer

from entityrank.cli import answering, building, examining
from entityrank.errors import InputError
from entityrank.progress import log

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (building.make_cloze, building.extract, building.train, answering.evaluate, answering.predict):
    app.command()(command)
app.command()(examining.ablate)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"entityrank {version('entityrank')}")
        raise typer.Exit


@app.callback()
def _overview(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit."),
    ] = False,
) -> None:
    """Answer a question about a text by ranking the text's entities."""


class _ToStandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up each time, because a progress bar puts its own stream in place.
        print(self.format(record), file=sys.stderr)


def main(arguments: list[str] | None = None) -> None:
    log.handlers = [_ToStandardError()]
    log.setLevel(logging.INFO)
    # An exception, unlike the default action, lets unfinished output be removed.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    try:
        app(arguments, prog_name="entityrank")
    except InputError as error:
        _fail(str(error), 2)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), 2)
    except BrokenExecutor:
        _fail(
            "a worker process died, perhaps for lack of memory; run the command again, with fewer --jobs", 1
        )


def _fail(message: str, status: int) -> NoReturn:
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(status)
