"""Run tasks on a Dask cluster, in order, surviving the loss of a worker."""

import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError
from typing import Any, TypeVar

from entityrank.errors import InputError

Result = TypeVar("Result")

_CONNECT_SECONDS = 20
_WORKER_SECONDS = 60
_TASKS_AHEAD = 3  # for each of the cluster's threads


class Cluster:
    """A connection to a scheduler. Every task is given what `make_shared` returns.

    joblib's Dask backend would send that with every task, or scatter it and lose it with a worker. As the
    result of a task it travels once to each worker, and the scheduler can make it again.
    """

    def __init__(self, address: str, make_shared: Callable[[], object]) -> None:
        self._address, self._client = address, _connect(address)
        self._shared = self._submit(make_shared)

    def close(self) -> None:
        self._client.close()

    def run(self, tasks: Iterable[Callable[[Any], Result]]) -> Iterator[Result]:
        from distributed import KilledWorker

        most_pending = _TASKS_AHEAD * sum(self._client.nthreads().values())
        pending: deque[Any] = deque()
        try:
            for task in tasks:
                pending.append(self._submit(task, self._shared))
                if len(pending) > most_pending:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        except KilledWorker as error:
            raise BrokenExecutor(str(error)) from error
        except CancelledError as error:
            raise InputError(
                f"lost the Dask scheduler at {self._address}; start it, and run the command again"
            ) from error

    def _submit(self, task: Callable[..., object], *arguments: object) -> Any:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")  # its advice is to scatter
            return self._client.submit(task, *arguments, pure=False)


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            'a scheduler needs Dask; in the project folder, run: pip install ".[dask]"'
        ) from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from error
    try:
        client.wait_for_workers(1, timeout=_WORKER_SECONDS)
    except TimeoutError:
        client.close()
        raise InputError(
            f"the Dask scheduler at {address} has no workers; start some with `dask worker {address}`"
        ) from None
    return client
