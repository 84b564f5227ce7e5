"""Run one function over many chunks of work: here, in other processes, or on a Dask cluster."""

import pickle
import tempfile
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from typing import Any, Generic, NamedTuple, Self, TypeVar

import cloudpickle
import joblib
from threadpoolctl import threadpool_limits

from entityrank.errors import InputError

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")

_CONNECT_SECONDS = 20
_unpacked: dict[str, Any] = {}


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
        self._backend: dict[str, Any] = {"backend": "loky", "inner_max_num_threads": 1}
        self._resources = ExitStack()

    def __enter__(self) -> Self:
        if self._scheduler:
            client = self._resources.enter_context(_connect(self._scheduler))
            self.jobs, self._backend = -1, {"backend": "dask", "client": client}
            self._parcel = _Parcel(uuid.uuid4().hex, cloudpickle.dumps(self.shared))
        elif self.jobs > 1:
            file = (
                Path(self._resources.enter_context(tempfile.TemporaryDirectory(prefix="entityrank-")))
                / "shared"
            )
            file.write_bytes(cloudpickle.dumps(self.shared))
            self._parcel = _Parcel(uuid.uuid4().hex, file)
        return self

    def __exit__(self, *exception: object) -> None:
        self._resources.close()

    def map(self, function: Callable[[Shared, Item], Result], chunks: Iterable[Item]) -> Iterator[Result]:
        """`function(shared, chunk)` for each chunk, in order, reading only a few chunks ahead."""
        if self._parcel is None:
            return (_on_one_thread(function, self.shared, chunk) for chunk in chunks)
        with joblib.parallel_config(**self._backend):
            parallel = joblib.Parallel(self.jobs, return_as="generator", batch_size=1, max_nbytes=None)
            return parallel(joblib.delayed(_in_worker)(function, self._parcel, chunk) for chunk in chunks)


def _on_one_thread(function: Callable[[Any, Item], Result], shared: Any, chunk: Item) -> Result:
    # Matrices here are too small to gain from threads, and a thread count must not change a sum's rounding.
    with threadpool_limits(1):
        return function(shared, chunk)


def _in_worker(function: Callable[[Any, Item], Result], parcel: _Parcel, chunk: Item) -> Result:
    return _on_one_thread(function, parcel.unpack(), chunk)


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            'a scheduler needs Dask; in the project folder, run: pip install ".[dask]"'
        ) from None
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from error
