"""Run one function over many chunks of work, in order: here, in other processes, or on a Dask cluster."""

import os
import pickle
import shutil
import tempfile
import threading
import time
import uuid
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import Any, Generic, NamedTuple, Self, TypeVar

import cloudpickle
import joblib
from joblib.externals.loky import process_executor
from threadpoolctl import threadpool_limits

from entityrank._runtime.start_up import collect_rarely, import_thinc_without_torch
from entityrank.errors import InputError

Shared = TypeVar("Shared")
Item = TypeVar("Item")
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


_SCRATCH_PREFIX = f"entityrank-{uuid.uuid4().hex[:12]}-"

_unpacked: dict[str, Any] = {}
_one_task_at_a_time = threading.Lock()  # a Dask worker may have threads, which cannot share a spaCy pipeline


def in_chunks(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    iterator = iter(items)
    while chunk := list(islice(iterator, size)):
        yield chunk


def count_jobs(jobs: int | None) -> int:
    if jobs == 0:
        raise InputError("the number of jobs cannot be 0; give 1 or more, or -1 for every core")
    return joblib.effective_n_jobs(jobs or 1)


class _Parcel(NamedTuple):
    """The shared object on its way to a worker: in a file on this machine, or as bytes to another."""

    key: str
    content: Path | bytes

    def unpack(self) -> Any:
        if (shared := _unpacked.get(self.key)) is None:
            shared = pickle.loads(
                self.content.read_bytes() if isinstance(self.content, Path) else self.content
            )
            _unpacked.clear()
            _unpacked[self.key] = shared
        return shared


class Workers(Generic[Shared]):
    """Workers that each hold a copy of one large object, for the length of a `with` block."""

    def __init__(self, shared: Shared, jobs: int | None = 1, scheduler: str | None = None) -> None:
        self.shared, self.jobs, self._scheduler = shared, count_jobs(jobs), scheduler
        self._parcel: _Parcel | None = None
        self._cluster: Cluster | None = None
        self._resources = ExitStack()

    def __enter__(self) -> Self:
        if self._scheduler:
            pack = partial(_Parcel, uuid.uuid4().hex, cloudpickle.dumps(self.shared))
            self._cluster = self._resources.enter_context(closing(Cluster(self._scheduler, pack)))
        elif self.jobs > 1:
            scratch = self._resources.enter_context(tempfile.TemporaryDirectory(prefix=_SCRATCH_PREFIX))
            file = Path(scratch, "shared")
            file.write_bytes(cloudpickle.dumps(self.shared))
            self._parcel = _Parcel(uuid.uuid4().hex, file)
        return self

    def __exit__(self, *exception: object) -> None:
        self._resources.close()

    def map(self, function: Callable[[Shared, Item], Result], chunks: Iterable[Item]) -> Iterator[Result]:
        """`function(shared, chunk)` for each chunk, in order, reading only a few chunks ahead."""
        if self._cluster:
            return self._cluster.run(partial(_in_worker, function, chunk=chunk) for chunk in chunks)
        if self._parcel is None:
            return (_on_one_thread(function, self.shared, chunk) for chunk in chunks)
        parent = os.getpid(), _SCRATCH_PREFIX
        with joblib.parallel_config(
            "loky", inner_max_num_threads=1, initializer=_start_worker, initargs=parent
        ):
            parallel = joblib.Parallel(self.jobs, return_as="generator", batch_size=1, max_nbytes=None)
            results = parallel(joblib.delayed(_in_worker)(function, self._parcel, chunk) for chunk in chunks)
        self._resources.callback(_abandon, results)
        return results


@contextmanager
def starting_workers(jobs: int, module: str) -> Iterator[None]:
    """Have the workers start and import a module during the block, which would otherwise leave their cores idle."""
    with Workers(module, jobs) as workers:
        started = workers.map(_import, range(jobs if jobs > 1 else 0))
        yield
        list(started)


def _import(module: str, _: int) -> None:
    import_module(module)


def _start_worker(parent: int, scratch_prefix: str) -> None:
    import_thinc_without_torch()
    collect_rarely()
    # Or loky takes a loaded model for a leak: it warns, and starts a new worker, which must load it again.
    process_executor._USE_PSUTIL = False
    _end_with(parent, scratch_prefix)


def _end_with(parent: int, scratch_prefix: str) -> None:
    """A parent that is killed outright can neither stop its workers nor remove its files."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        for folder in Path(tempfile.gettempdir()).glob(f"{scratch_prefix}*"):
            shutil.rmtree(folder, ignore_errors=True)
        os._exit(1)

    if os.name == "posix":  # on Windows a launcher may stand between the two
        threading.Thread(target=watch, daemon=True).start()


def _abandon(results: Generator[Any, None, None]) -> None:
    """Stop work that an interruption or a closed pipe left, without joblib's advice on saving it."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        results.close()


def _on_one_thread(function: Callable[[Any, Item], Result], shared: Any, chunk: Item) -> Result:
    # Matrices here are too small to gain from threads, and a thread count must not change a sum's rounding.
    with threadpool_limits(1):
        return function(shared, chunk)


def _in_worker(function: Callable[[Any, Item], Result], parcel: _Parcel, chunk: Item) -> Result:
    with _one_task_at_a_time:
        return _on_one_thread(function, parcel.unpack(), chunk)
