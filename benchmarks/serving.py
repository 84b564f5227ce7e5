"""Eight clients of `entityrank serve` on loopback: the serial answers, no errors, and flat memory."""

import json
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from urllib.request import ProxyHandler, Request, build_opener

import psutil

from benchmarks.setting import Result, Setting

_CLIENTS, _QUESTIONS = 8, 2000


def measure(setting: Setting) -> Iterator[Result]:
    folder, opener = setting.data / "documents", build_opener(ProxyHandler({}))
    distinct = [
        json.loads(line)["question"] for line in (folder / "questions.jsonl").read_text("utf-8").splitlines()
    ]
    command = [sys.executable, "-m", "entityrank", "serve", str(folder / "files"), "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = next(
                found[0] for line in server.stderr or () if (found := re.search(r"http://127\S+", line))
            )

            def reply(question: str) -> bytes | None:
                body = json.dumps({"question": question}).encode()
                try:
                    with opener.open(
                        Request(f"{url}ask", body, {"Content-Type": "application/json"})
                    ) as response:
                        return response.read()
                except OSError:
                    return None

            serial, process = {each: reply(each) for each in distinct}, psutil.Process(server.pid)
            before, start = process.memory_info().rss / 1e6, time.perf_counter()
            questions = list(islice(cycle(distinct), _QUESTIONS))
            with ThreadPoolExecutor(_CLIENTS) as clients:
                replies = list(clients.map(reply, questions))
            seconds, after = time.perf_counter() - start, process.memory_info().rss / 1e6
        finally:
            server.terminate()
    load = f"{_QUESTIONS:,} requests by {_CLIENTS} clients, {_QUESTIONS / seconds:.1f} a second"
    yield Result("`serve`: requests that fail", load, replies.count(None), 0, False)
    differing = sum(found != serial[each] for each, found in zip(questions, replies, strict=True))
    yield Result(
        "`serve`: replies unlike the serial ones", f"{len(serial)} distinct questions", differing, 0, False
    )
    yield Result(
        "`serve`: memory after the load, against before",
        f"{after:.0f} against {before:.0f} MB",
        after / before,
        1.05,
        False,
    )
