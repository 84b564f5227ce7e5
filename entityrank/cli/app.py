"""The list of commands, and how their failures reach the user."""

import errno
import io
import logging
import os
import signal
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, NoReturn, get_args

import typer

from entityrank._runtime.permissions import derived_from
from entityrank._runtime.progress import log
from entityrank._runtime.start_up import collect_rarely, import_thinc_without_torch
from entityrank.cli import analysis, fill, neural, qa, toolkit
from entityrank.errors import InputError, escaped

# The parameters that name what a command writes. Every other path is an input.
_OUTPUTS = ("output", "html", "hard", "csv")


def _guarded(command: Callable[..., None]) -> Callable[..., None]:
    """The command, with its output files checked before any work. A stored folder (DIR) checks itself."""

    @wraps(command)
    def run(**arguments: Any) -> None:
        from entityrank._runtime.guard import check_outputs  # `--help` need not wait for NumPy

        checkpoint = arguments.get("checkpoint")  # the one output that is meant to be read back
        outputs, inputs, texts = list[Path](), list[Path](), list[str]()
        for name, value in arguments.items():
            values = value if isinstance(value, list) else [value]
            paths = [each for each in values if isinstance(each, Path)]
            if name not in _OUTPUTS:
                inputs += paths if value is not checkpoint else []
                texts += [each for each in values if isinstance(each, str)]
            elif get_args(command.__annotations__[name])[1].metavar != "DIR":
                outputs += paths
        # A model, a feature set or `--set embeddings=` takes a name or a file.
        settings = [change.partition("=")[2] for change in arguments.get("changes") or ()]
        named = [each for each in (*texts, *settings) if os.path.isfile(os.path.expanduser(each))]  # noqa: PTH111, PTH113
        # A filled table may be written again, even among its documents, so it has a check of its own.
        fills = command is fill.fill or arguments.get("each_file")
        check_outputs([*outputs, checkpoint], [] if fills else [*inputs, *named])
        if command.__module__ != neural.__name__ and command not in (qa.index, toolkit.export):
            import_thinc_without_torch()
        with derived_from(inputs):
            command(**arguments)

    return run


app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
_COMMANDS: tuple[Callable[..., None], ...] = (
    *(qa.ask, fill.fill, fill.batch, qa.serve, qa.index),
    *(toolkit.make_cloze, toolkit.extract, toolkit.train, analysis.evaluate, analysis.predict),
    *(analysis.explain, analysis.ablate, analysis.compare, analysis.audit),
    *(fill.adapt, qa.calibrate, toolkit.ensemble, toolkit.rerank, toolkit.export),
)
for command in _COMMANDS:
    app.command()(command)
app.add_typer(neural.commands, name="neural")
for registered in (*app.registered_commands, *neural.commands.registered_commands):
    registered.callback = registered.callback and _guarded(registered.callback)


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
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(
            encoding="utf-8" if sys.stdout.encoding == "ascii" else None, errors="backslashreplace"
        )
    log.handlers = [_ToStandardError()]
    log.setLevel(logging.INFO)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy's threads only spin on matrices this small
    collect_rarely()
    # An exception, unlike the default action, lets unfinished output be removed.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    try:
        try:
            app(arguments, prog_name="entityrank")
        finally:
            _flush_results()
    except InputError as error:
        _fail(str(error), 2)
    except BrokenPipeError:
        sys.exit(1)
    except OSError as error:
        _fail(_explained(error), 2)
    except MemoryError:
        _fail("there is not enough memory; use shorter passages, fewer questions or fewer --jobs", 1)
    except BrokenExecutor:
        _fail(
            "a worker process died, perhaps for lack of memory; run the command again, with fewer --jobs", 1
        )


def _explained(error: OSError) -> str:
    if error.filename:
        return f"{error.filename}: {os.strerror(error.errno) if error.errno else error.strerror}"
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):  # named outputs give their names
        return f"{error.strerror}, for standard output or for temporary files in {tempfile.gettempdir()}"
    return str(error)


def _flush_results() -> None:
    """Meet a full disk or a closed pipe now. At exit, Python would report it in its own words."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise


def _fail(message: str, status: int) -> NoReturn:
    print(f"Error: {escaped(message)}", file=sys.stderr)
    sys.exit(status)
