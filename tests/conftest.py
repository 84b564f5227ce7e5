import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import redirect_stderr, redirect_stdout
from io import BytesIO, StringIO
from pathlib import Path
from typing import NamedTuple

import pytest

import entityrank
from entityrank._runtime.cache import cache_folder
from entityrank._runtime.progress import log
from entityrank.cli import main

SAMPLE = Path(entityrank.__file__).parent / "sample"


def pytest_configure(config):
    """Tests, and the processes that they start, get a cache of their own that links the fetched pipelines."""
    pipelines = cache_folder().resolve() / "pipelines"
    pipelines.mkdir(parents=True, exist_ok=True)
    folder, environment = tempfile.TemporaryDirectory(prefix="entityrank-tests-"), pytest.MonkeyPatch()
    (Path(folder.name) / "pipelines").symlink_to(pipelines)
    environment.setenv("ENTITYRANK_CACHE", folder.name)
    environment.delenv("ENTITYRANK_CACHE_MB", raising=False)
    environment.setenv("NUMBA_BOUNDSCHECK", "1")
    kernels = os.environ.get("NUMBA_CACHE_DIR") or config.rootpath / "build" / "checked-kernels"
    environment.setenv("NUMBA_CACHE_DIR", str(kernels))
    config.add_cleanup(folder.cleanup)
    config.add_cleanup(environment.undo)
    # Or the last digits of an answer would depend on the tests before it. Some pass `compiled=False`.
    environment.setattr("entityrank.qa.ask.PLAIN_CHARACTERS", 0)


def pytest_collection_modifyitems(items):
    """The longest test goes first, so that no worker is left to finish alone."""
    items.sort(key=lambda item: item.path.name != "test_installs.py")


class SharedWords:
    """In a cross-encoder's place."""

    id = "shared-words"

    def relevance(self, question, text):
        return len(set(question.lower().split()) & set(text.lower().split())) / 2


def stand_in_transformer(name, task=None):
    """`wh-transformer` runs on the one reader that the tests download. A model in a folder is loaded as usual."""
    from entityrank.first_stage.transformer.models import DEFAULT_READER, READING
    from entityrank.first_stage.transformer.reader import load_transformer

    if Path(name).is_dir():
        return load_transformer(name, task or READING)
    return SharedWords() if task else load_transformer(DEFAULT_READER)


@pytest.fixture(scope="module")
def stand_in_transformers():
    pytest.importorskip("onnx")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("entityrank.first_stage.transformer.stages.load_transformer", stand_in_transformer)
        yield


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    folder = tmp_path / "cache"
    folder.mkdir()
    (folder / "pipelines").symlink_to(cache_folder() / "pipelines")
    monkeypatch.setenv("ENTITYRANK_CACHE", str(folder))
    return folder


@pytest.fixture(scope="session")
def data_folder():
    folder = os.environ.get("ENTITYRANK_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("set ENTITYRANK_DATA to the folder of public data sets")
    return Path(folder)


class Finished(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(scope="session")
def cli():
    """Run a command in this process, and check its exit status."""

    def run(*arguments, status=0):
        out, err = StringIO(), StringIO()
        on_sigterm, handlers, level = signal.getsignal(signal.SIGTERM), log.handlers, log.level
        try:
            with redirect_stdout(out), redirect_stderr(err), pytest.raises(SystemExit) as stop:
                main(list(map(str, arguments)))
        finally:
            signal.signal(signal.SIGTERM, on_sigterm)
            log.handlers = handlers
            log.setLevel(level)
        assert stop.value.code == status, err.getvalue()
        return Finished(status, out.getvalue(), err.getvalue())

    return run


@pytest.fixture
def spawn():
    """Start `python ARGUMENTS`. The process and its children end with the test."""
    started = []

    def start(*arguments, **streams):
        process = subprocess.Popen(
            [sys.executable, *map(str, arguments)],
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams},
            text=True,
            process_group=0,
        )
        started.append(process)
        return process

    yield start
    for process in started:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        with process:
            process.wait()


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("needs chromium on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])


@pytest.fixture(scope="session")
def contents():
    """Every file's bytes in a folder, by name."""
    return lambda folder: {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(scope="session")
def case_of():
    """What a template sees of one question. Text counts as tokenised unless stated otherwise."""
    from entityrank.candidates.annotation import annotate
    from entityrank.candidates.case import Case
    from entityrank.text.parser import Parser
    from entityrank.text.spacy_pipeline import DEFAULT_PIPELINE

    def make(passage, question="@placeholder left", **fields):
        example = entityrank.Example(passage, question, **{"tokenized": True, **fields})
        return Case(*next(annotate([example])), {}, Parser(DEFAULT_PIPELINE))

    return make


@pytest.fixture(scope="session")
def sample():
    return SAMPLE


def _made_from(name):
    return list(entityrank.make_cloze(entityrank.read_documents(SAMPLE / name), anonymize=True))


@pytest.fixture(scope="session")
def news_train():
    return _made_from("news-train.jsonl")


@pytest.fixture(scope="session")
def news_dev():
    return _made_from("news-dev.jsonl")


class Built(NamedTuple):
    train: Path
    dev: Path
    table: Path
    model: Path


@pytest.fixture(scope="session")
def chen(cli, news_train, news_dev, tmp_path_factory):
    """The sample's question files, with the table and model of Chen's templates. Tests only read them."""
    folder = tmp_path_factory.mktemp("chen")
    built = Built(*(folder / name for name in ("train.jsonl", "dev.jsonl", "table", "chen.model")))
    entityrank.write_examples(news_train, built.train)
    entityrank.write_examples(news_dev, built.dev)
    cli("extract", built.train, "--features", "chen2016", "-o", built.table)
    cli("train", built.table, "-o", built.model)
    return built


@pytest.fixture(scope="session")
def chen_ranker(chen):
    return entityrank.EntityRanker.load(chen.model)


@pytest.fixture(scope="session")
def pdf_of():
    """The bytes of a PDF with a line of text on each page."""
    from pypdf import PdfWriter
    from pypdf.generic import DictionaryObject, NameObject, StreamObject

    def named(**entries):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    def make(*lines):
        writer, content = PdfWriter(), BytesIO()
        font = named(
            Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica")
        )
        for line in lines:
            page, text = writer.add_blank_page(600, 800), StreamObject()
            text.set_data(f"BT /F 12 Tf 50 700 Td ({line}) Tj ET".encode())
            page.update(named(Resources=named(Font=named(F=font))))
            page.replace_contents(text)
        writer.write(content)
        return content.getvalue()

    return make
