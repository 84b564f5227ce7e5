"""Eight clients of `entityrank serve` on loopback: the serial answers, no errors, and flat memory.

And what it costs to make sure, before each question, that no file has changed.
"""

import json
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from urllib.request import ProxyHandler, Request, build_opener

import psutil

from benchmarks.setting import Result, Setting
from entityrank import build_index, read_documents
from entityrank._runtime.watch import Watch
from entityrank.qa.server.routes import AskRequest, Service

_CLIENTS, _QUESTIONS = 8, 2000
_FILES, _TIMED = 10_000, 100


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


def measure_following(setting: Setting) -> Iterator[Result]:
    """The server's own work for a question, without HTTP. Each is asked before, so its parses are in the cache."""
    folder, questions = setting.scratch / "served", []
    folder.mkdir()
    for story in islice(read_documents(setting.data / "cnn" / "stories-train-1.tar.xz"), _FILES):
        (changed := folder / f"{story.id}.txt").write_text(story.text)
        questions.append(
            AskRequest(question=f"Who {story.highlights[-1].partition(' ')[2].replace('_', ' ')}?")
        )
    service, questions = Service(index := build_index(folder), None, 0), questions[:_TIMED]

    def seconds(work: Callable[[AskRequest], object], count: int = _TIMED) -> float:
        start = time.process_time()
        for question in questions[:count]:
            work(question)
        return (time.process_time() - start) / count

    seconds(service.ask)
    check = seconds(lambda _: service.files_now())
    alone = seconds(service.ask) - check
    look = seconds(lambda _: index._follow(Watch(), None), 5)
    for measure, cost, target in (("on a local disk of Linux", check, 0.1), ("elsewhere", look, 0.1)):
        figures = f"{1000 * cost:.3g} against {1000 * alone:.3g} CPU ms"
        yield Result(
            f"`serve`: the check of 10,000 files against a question, {measure}",
            figures,
            cost / alone,
            target,
            False,
        )

    def is_stale(name: str) -> bool:
        changed.write_text(f"{name} sold the zarzuela mill.")
        return service.ask(AskRequest(question="Who sold the zarzuela mill?")).answer != name

    start = time.process_time()
    stale = sum(map(is_stale, names := ["Ann Lee", "Bob Roe"] * 5))
    figures = (
        f"{len(names)} edits; a reply after one takes {(time.process_time() - start) / len(names):.2f} CPU s"
    )
    yield Result("`serve`: stale replies straight after an edit", figures, stale, 0, False)
