"""Progress and notices on standard error. Progress is off until a command turns it on."""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from datetime import timedelta
from typing import TYPE_CHECKING, TypeVar

from entityrank.errors import escaped

if TYPE_CHECKING:
    from rich.progress import Progress

Item = TypeVar("Item")

_LOG_SECONDS = 60

_display: ContextVar["Progress | None"] = ContextVar("display", default=None)
_logs_stages = ContextVar("logs_stages", default=False)


def _escape(record: logging.LogRecord) -> bool:
    record.msg, record.args = escaped(record.getMessage()), ()
    return True


log = logging.getLogger("entityrank")
log.addFilter(_escape)


@contextmanager
def showing_progress(*, stages: bool = False) -> Iterator[None]:
    """Draw each `bar` and `track` inside the block.

    Where standard error is no terminal, log them once a minute instead, and with `stages` as each starts.
    """
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress, TimeElapsedColumn

    console, finished = Console(stderr=True), threading.Event()
    columns = (*Progress.get_default_columns(), MofNCompleteColumn(), TimeElapsedColumn())
    is_logged = not console.is_terminal
    display = Progress(*columns, console=console, transient=True, redirect_stdout=False, disable=is_logged)
    with nullcontext() if is_logged else display:  # some versions of rich print a line even when disabled
        if is_logged:
            threading.Thread(target=_log_until, args=(finished, display), daemon=True).start()
        shown, logged = _display.set(display), _logs_stages.set(stages and is_logged)
        try:
            yield
        finally:
            finished.set()
            _display.reset(shown)
            _logs_stages.reset(logged)


def _log_until(finished: threading.Event, display: "Progress") -> None:
    while not finished.wait(_LOG_SECONDS):
        for task in display.tasks:
            count = f"{task.completed:,}" + (f" of {task.total:,}" if task.total else "")
            elapsed = timedelta(seconds=round(task.elapsed or 0))
            log.info("%s: %s after %s", task.description, count if task.completed else "working", elapsed)


@contextmanager
def bar(description: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Yield a function that advances a bar by a number of steps."""
    display = _display.get()
    if display is None:
        yield lambda steps: None
        return
    if _logs_stages.get():
        log.info("%s", description)
    task = display.add_task(description, total=total)
    try:
        yield lambda steps: display.advance(task, steps)
    finally:
        display.remove_task(task)


def track(items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]:
    with bar(description, total) as advance:
        for item in items:
            yield item
            advance(1)
