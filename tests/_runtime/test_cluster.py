"""Real `dask scheduler` and `dask worker` processes, on loopback."""

import json
import socket
import sys
import time
from contextlib import closing
from signal import SIGKILL
from subprocess import DEVNULL

import pytest
from distributed import Client

from entityrank import InputError, extract
from entityrank._runtime import workers
from entityrank.first_stage.mention.training import MentionTrainer

pytestmark = pytest.mark.slow

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


class LocalDask:
    def __init__(self, spawn, folder):
        self._spawn, self._folder, self.workers = spawn, folder, []
        self.scheduler = self._start("scheduler", "--port", 0, "--scheduler-file", folder / "scheduler.json")
        self.address = self._await_address()

    def add_workers(self, count):
        options = ("--nthreads", 1, "--no-nanny", "--local-directory", self._folder)
        self.workers += [self._start("worker", self.address, *options) for _ in range(count)]
        with Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(sum(worker.poll() is None for worker in self.workers), timeout=120)

    def _start(self, *arguments):
        return self._spawn("-m", "dask", *arguments, *LOOPBACK, stdout=DEVNULL, stderr=DEVNULL)

    def _await_address(self):
        while self.scheduler.poll() is None:
            try:
                return json.loads((self._folder / "scheduler.json").read_text())["address"]
            except (FileNotFoundError, ValueError):
                time.sleep(0.1)
        pytest.fail("the scheduler did not start")


@pytest.fixture
def dask(spawn, tmp_path_factory):
    return LocalDask(spawn, tmp_path_factory.mktemp("dask"))


def test_losing_one_of_two_workers_changes_no_output(cli, dask, job, tmp_path, contents):
    dask.add_workers(2)
    job.arm(SIGKILL)
    cli(*job.extract(tmp_path / "table"), "--scheduler", dask.address)
    assert {worker.poll() for worker in dask.workers} == {-SIGKILL, None}
    assert contents(tmp_path / "table") == contents(job.table)

    dask.add_workers(1)
    job.arm(SIGKILL)
    cli(*job.predict(tmp_path / "out.jsonl"), "--scheduler", dask.address)
    assert [worker.poll() for worker in dask.workers].count(-SIGKILL) == 2
    assert (tmp_path / "out.jsonl").read_bytes() == job.predictions.read_bytes()


def test_the_folds_are_fitted_on_the_workers_with_the_same_result(
    dask, news_dev, tmp_path, contents, monkeypatch
):
    extract(news_dev, tmp_path / "local", features="fast")
    dask.add_workers(1)
    monkeypatch.setattr(MentionTrainer, "learn", None)  # here, but not in the worker
    extract(news_dev, tmp_path / "remote", features="fast", scheduler=dask.address)
    assert contents(tmp_path / "remote") == contents(tmp_path / "local")


def test_a_scheduler_without_workers_or_lost_midway_is_explained(cli, dask, job, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(workers, "_WORKER_SECONDS", 0.1)
        assert (
            "has no workers"
            in cli("predict", "frequency", job.questions, "--scheduler", dask.address, status=2).err
        )

    def tasks():
        yield str
        dask.scheduler.kill()
        dask.scheduler.wait()
        yield from [str] * 20

    dask.add_workers(1)
    monkeypatch.setattr(workers, "_CONNECT_SECONDS", 2)
    with (
        closing(workers.Cluster(dask.address, int)) as connection,
        pytest.raises(InputError, match="lost the Dask"),
    ):
        list(connection.run(tasks()))


def test_an_address_with_no_scheduler_is_explained(cli, job, monkeypatch):
    monkeypatch.setattr(workers, "_CONNECT_SECONDS", 0.1)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        assert (
            "cannot reach" in cli("predict", "frequency", job.questions, "--scheduler", address, status=2).err
        )


def test_without_dask_the_extra_is_named(cli, job, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert '".[dask]"' in cli("predict", "frequency", job.questions, "--scheduler", "unused", status=2).err
