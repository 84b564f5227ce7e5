"""Nothing that holds documents' text has a reader whom the documents keep out."""

import os
import shutil
import struct
from pathlib import Path

import pytest

import entityrank
from entityrank._runtime.files import replacing_file
from entityrank._runtime.folders import INDEX, writing_folder

as_root = pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="gives files to other groups")
QUESTION = "___ sold the mill"


@pytest.fixture(autouse=True)
def docs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before = os.umask(0o022)
    Path("docs/inner").mkdir(parents=True)
    Path("docs/inner/a.txt").write_text("Ann Lee sold the mill.")
    Path("docs/b.txt").write_text("Bob Roe bought a ship.")
    Path("questions.txt").write_text(QUESTION)
    yield
    os.umask(before)


def modes(path):
    return {each.stat().st_mode & 0o777 for each in (Path(path), *Path(path).glob("*"))}


@pytest.mark.parametrize(
    "command",
    [
        ["index", "docs", "-o", "out"],
        ["ask", QUESTION, "docs", "--model", "frequency", "--html", "out.html"],
        ["batch", "questions.txt", "docs", "--model", "frequency", "-o", "out.xlsx"],
        ["batch", "questions.txt", "docs", "--model", "frequency", "-o", "out.csv"],
        ["make-cloze", "docs/news-dev.jsonl", "--limit", 2, "-o", "out.jsonl"],
        ["predict", "frequency", "docs/.questions.jsonl", "-o", "out.jsonl"],
        ["extract", "docs/.questions.jsonl", "--features", "frequency", "--limit", 9, "-o", "out"],
    ],
    ids=lambda command: f"{command[0]} {command[-1]}",
)
def test_each_output_is_as_private_as_its_sources(cli, command, sample, news_dev):
    shutil.copyfile(sample / "news-dev.jsonl", "docs/news-dev.jsonl")
    entityrank.write_examples(news_dev, "docs/.questions.jsonl")
    for mode, expected in ((0o644, {0o644, 0o755}), (0o600, {0o600, 0o700})):
        for path in Path("docs").glob("*.*"):
            path.chmod(mode)
        cli(*command)
        assert modes(command[-1]) <= expected
    assert not list(Path().glob(".*partial*"))


@pytest.mark.parametrize(
    ("path", "mode", "expected"),
    [
        ("docs/inner/a.txt", 0o640, {0o640, 0o750}),
        ("docs/inner/a.txt", 0o604, {0o600, 0o700}),
        ("docs/inner", 0o700, {0o600, 0o700}),
        ("docs", 0o750, {0o640, 0o750}),
        (".", 0o700, {0o644, 0o755}),  # it keeps the same people out of the index
    ],
)
def test_the_sources_folders_count(cli, path, mode, expected):
    Path(path).chmod(mode)
    cli("index", "docs", "-o", "index")
    assert modes("index") == expected


@as_root
def test_a_group_reads_only_what_all_the_sources_let_it(cli):
    for name, expected in (("docs/b.txt", {0o640, 0o750}), ("docs/inner/a.txt", {0o600, 0o700})):
        os.chown(name, -1, 1000 + len(name)), Path(name).chmod(0o640)
        cli("index", "docs", "-o", "index")
        assert (modes("index"), Path("index/passages").stat().st_gid) == (expected, 1010)


def test_an_access_list_is_not_taken_for_the_groups_leave(cli):
    owner, user, group, mask, others = (1, 6, -1), (2, 4, 1234), (4, 0, -1), (16, 4, -1), (32, 0, -1)
    entries = b"".join(struct.pack("<HHi", *each) for each in (owner, user, group, mask, others))
    try:
        os.setxattr("docs/b.txt", "system.posix_acl_access", struct.pack("<I", 2) + entries)
    except (AttributeError, OSError):
        pytest.skip("needs access lists")
    cli("index", "docs", "-o", "index")
    assert (modes("docs/b.txt"), modes("index")) == ({0o640}, {0o600, 0o700})


def test_an_update_keeps_the_modes_that_the_user_set(cli):
    cli("index", "docs", "-o", "index")
    Path("index").chmod(0o710), Path("index/passages").chmod(0o600)
    cli("index", "--update", "index")
    assert (modes("index"), modes("index/passages")) == ({0o710, 0o600, 0o644}, {0o600})


def test_a_page_from_an_open_index_is_bound_by_a_new_private_file(cli):
    cli("index", "docs", "-o", "index")
    Path("docs/c.txt").touch(0o600), Path("docs/c.txt").write_text("Cy Young sold the mill.")
    cli("ask", QUESTION, "index", "--model", "frequency", "--html", "page.html")
    assert modes("page.html") == {0o600}


def test_python_takes_the_modes_of_known_sources_and_otherwise_keeps_others_out(news_dev):
    entityrank.ask(QUESTION, "docs", model="frequency").save_html("open.html")
    entityrank.ask(QUESTION, text="Ann Lee sold the mill.", model="frequency").save_html("text.html")
    entityrank.write_examples(news_dev[:1], "questions.jsonl")
    assert [modes(each) for each in ("open.html", "text.html", "questions.jsonl")] == [
        {0o644},
        {0o600},
        {0o600},
    ]


def test_nobody_else_reaches_a_file_while_it_is_written():
    with replacing_file("file", ()) as partial, writing_folder("folder", INDEX, ()) as draft:
        guards = [partial.parent, draft.path.parent, draft.scratch.parent]
        assert {each.stat().st_mode & 0o777 for each in guards} == {0o700}
        partial.touch()


def test_the_cache_of_parses_is_private(empty_cache):
    from entityrank.text.parse_cache import ParseCache

    ParseCache("any").put({1: b"arcs"})
    assert (empty_cache / "parses").stat().st_mode & 0o777 == 0o700
