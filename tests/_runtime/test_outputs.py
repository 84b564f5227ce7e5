import errno
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import entityrank
from entityrank._runtime.files import replacing_file


@pytest.fixture
def files(chen, sample, tmp_path, monkeypatch):
    """A working folder with one input of each kind. Returns a function that reads it all."""
    monkeypatch.chdir(tmp_path)
    for source, name in {
        chen.dev: "qs/dev.jsonl",
        chen.model: "m.model",
        sample / "news-dev.jsonl": "st/stories.jsonl",
        sample / "article.txt": "docs/page.html",
    }.items():
        Path(name).parent.mkdir(exist_ok=True)
        shutil.copy(source, name)
    shutil.copytree(chen.table, "t")
    Path("own.toml").write_text('templates = ["own.py:own"]')
    Path("own.py").write_text("def own(case):\n    return [0] * case.size")
    Path("g.txt").write_text("the 0.1 0.2\n")
    Path("soft").symlink_to("qs/dev.jsonl")
    Path("hard").hardlink_to("qs/dev.jsonl")
    Path("links").mkdir()
    Path("links/dev.jsonl").symlink_to("../qs/dev.jsonl")
    return lambda: {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        "predict frequency qs -o qs/dev.jsonl",
        "predict frequency qs -o soft",
        "predict frequency qs -o hard",
        "predict frequency links -o qs/dev.jsonl",
        "predict m.model qs -o m.model",
        "predict m.model qs --features own.toml -o own.toml",
        "predict m.model qs --features own.toml -o own.py",
        "audit qs --hard qs/dev.jsonl",
        "make-cloze st -o st/stories.jsonl",
        "ask Who? docs --html docs/page.html",
        "train t -o t/_features.zip",
        "train t -o t/part-00000.parquet",
        "extract qs --like t -o t",
        "neural train qs --embeddings g.txt -o g.txt",
    ],
)
def test_no_input_is_written_over(cli, files, command):
    before = files()
    assert "is also an input" in cli(*command.split(), status=2).err
    assert files() == before


def test_a_new_file_in_an_input_folder_and_an_earlier_output_are_fine(cli, files):
    cli("predict", "frequency", "qs", "-o", "qs/answers.jsonl")
    for _ in range(2):
        cli("train", "t", "--trees", 2, "-o", "t/mine.model")
    assert Path("qs/answers.jsonl").read_text().startswith('{"id"')
    assert entityrank.EntityRanker.load("t/mine.model").model_.settings.trees == 2


@pytest.mark.parametrize(
    "output", ["g.txt/model", "new/" + "x" * 300, "docs", "loop/model"], ids=lambda o: o[:10]
)
@pytest.mark.parametrize("command", ["train t", "extract qs"])
def test_an_impossible_output_is_refused_before_the_work(cli, files, command, output):
    Path("loop").symlink_to("loop")
    before = sorted(Path().iterdir())
    assert cli(*command.split(), "-o", output, status=2).err.startswith(f"Error: {output} ")
    assert sorted(Path().iterdir()) == before


def test_threads_can_save_to_one_path(tmp_path, contents):
    all_writing = threading.Barrier(4)

    def save(number):
        with replacing_file(tmp_path / ("x" * 250)) as partial:
            partial.write_text(str(number) * 9)
            all_writing.wait(30)

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(save, range(4)))
    (content,) = contents(tmp_path).values()
    assert content == content[:1] * 9


def test_a_private_file_stays_private(news_dev, tmp_path):
    (tmp_path / "out").touch(0o600)
    entityrank.write_examples(news_dev, tmp_path / "out")
    assert (tmp_path / "out").stat().st_mode & 0o777 == 0o600


def test_a_full_disk_names_the_output(cli, files, monkeypatch):
    def no_space(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", no_space)
    finished = cli("extract", "qs", "--features", "frequency", "-o", "table", status=2)
    assert finished.err.endswith("Error: table: No space left on device\n")


WRITERS = [
    "batch asked.txt docs --model frequency -o out.xlsx",
    "batch asked.txt docs --model frequency -o out.csv",
    "batch asked.txt docs --model frequency -o out.jsonl",
    "ask Who? docs --model frequency --html out.html",
    "index docs -o out",
    "export t -o out.svm",
    "export t -o out.csv",
    "export t -o out.parquet",
    "extract qs --features frequency -o out",
    "train t --trees 2 -o out.model",
    "predict frequency qs -o out.jsonl.gz",
    "make-cloze st --limit 3 -o out.jsonl",
    "explain m.model qs --html out.html",
]


@pytest.mark.parametrize("command", WRITERS)
def test_a_command_runs_twice_and_a_failed_write_names_the_file_and_keeps_the_last(
    cli, files, command, monkeypatch
):
    resource, arguments = pytest.importorskip("resource"), command.split()
    Path("asked.txt").write_text("".join(f"___ bought the airline {number}\n" for number in range(20)))
    cli(*arguments), cli(*arguments)
    before, limits = files(), resource.getrlimit(resource.RLIMIT_FSIZE)
    monkeypatch.setattr("sys.dont_write_bytecode", True)  # the limit would leave it cut short
    resource.setrlimit(resource.RLIMIT_FSIZE, (300, limits[1]))
    try:
        error = cli(*arguments, status=2).err
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert error.endswith(f"Error: {arguments[-1]}: File too large\n") and "Traceback" not in error
    assert files() == before and not list(Path().rglob(".partial*"))
