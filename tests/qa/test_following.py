"""Answers follow the files, and an index whose files are elsewhere says of what date it is."""

import datetime
import json
import os
import pickle
import shutil
from pathlib import Path

import pytest

from entityrank import Index, ask, build_index
from entityrank._runtime import watch
from entityrank._runtime.folders import INDEX, writing_folder
from entityrank.qa.index import collection, indexer

SOLD = "___ sold the mill"
TODAY = datetime.date.today().isoformat()


@pytest.fixture
def docs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("docs/old").mkdir(parents=True)
    Path("docs/mill.txt").write_text("Ann Lee sold the mill.")
    Path("docs/old/ship.txt").write_text("Bob Roe bought a ship.")
    return Path("docs")


@pytest.fixture
def asked(cli):
    return lambda *given: json.loads(cli("ask", *given, "--json", "--model", "frequency").out)


def texts(index):
    return sorted(hit.passage.text for hit in index.search("mill ship", 99))


def test_ask_and_batch_on_a_saved_index_follow_the_files(cli, asked, docs, contents):
    cli("index", docs, "-o", "index")
    stored = contents(Path("index"))
    (docs / "mill.txt").write_text("Eve Fox sold the mill.")
    (docs / "old/ship.txt").unlink()
    (docs / "farm.txt").write_text("Cy Young ploughed the farm.")
    replies = [asked(each, "index") for each in (SOLD, "___ bought a ship", "___ ploughed the farm")]
    assert [(each["answer"], each["snapshot"]) for each in replies] == [
        ("Eve Fox", None),
        (None, None),
        ("Cy Young", None),
    ]
    Path("questions.txt").write_text(SOLD)
    assert "Eve Fox" in cli("batch", "questions.txt", "index", "--model", "frequency").out
    assert contents(Path("index")) == stored


def keep_size_and_time(docs):
    before = (docs / "mill.txt").stat()
    (docs / "mill.txt").write_text("Eve Fox sold the mill.")
    os.utime(docs / "mill.txt", ns=(before.st_atime_ns, before.st_mtime_ns))


def write_by_another_name(docs):
    Path("other").hardlink_to(docs / "mill.txt")
    Path("other").write_text("Eve Fox sold the mill.")


def swap_the_folder(docs):
    shutil.copytree(docs, "next")
    Path("next/mill.txt").write_text("Eve Fox sold the mill.")
    docs.rename("before"), Path("next").rename(docs)


def save_by_renaming(docs):
    Path("draft").write_text("Eve Fox sold the mill.")
    Path("draft").replace(docs / "mill.txt")


def add_a_folder(docs):
    (docs / "old/new").mkdir()
    (docs / "old/new/a.txt").write_text("The ship sank.")


@pytest.mark.parametrize("watched", [False, True])
@pytest.mark.parametrize(
    "change",
    [
        keep_size_and_time,
        write_by_another_name,
        swap_the_folder,
        save_by_renaming,
        add_a_folder,
        pytest.param(lambda docs: shutil.rmtree(docs / "old"), id="delete"),
    ],
)
def test_an_index_in_memory_sees_each_change_at_once(docs, monkeypatch, change, watched):
    monkeypatch.setattr("entityrank.qa.index._FEWEST_WATCHED", 0 if watched else 99)
    index = build_index(docs)
    before = texts(index)
    change(docs)
    assert texts(index) == texts(build_index(docs)) != before


def test_a_link_that_is_pointed_elsewhere_is_a_change(docs, monkeypatch):
    monkeypatch.setattr("entityrank.qa.index._FEWEST_WATCHED", 0)
    Path("current").symlink_to(docs)
    assert len(texts(index := build_index("current"))) == 2
    Path("current").unlink(), Path("current").symlink_to(docs / "old")
    assert texts(index) == ["Bob Roe bought a ship."]


@pytest.mark.parametrize("is_local", [True, False])
def test_only_files_on_a_local_disk_go_without_a_look(docs, monkeypatch, is_local):
    if not watch._mounts():
        pytest.skip("needs Linux")
    monkeypatch.setattr("entityrank.qa.index._FEWEST_WATCHED", 0)
    monkeypatch.setattr(watch, "_remote_devices", lambda mounts: set() if is_local else {docs.stat().st_dev})
    texts(index := build_index(docs))
    walks, walk = [], collection.walk
    monkeypatch.setattr(collection, "walk", lambda *given: walks.append(given) or walk(*given))
    texts(index)
    assert len(walks) == (not is_local)


def test_a_network_disk_is_told_from_a_local_one():
    mounts = "1 0 8:1 / / rw - ext4 /dev/sda1 rw\n2 1 0:40 / /mnt/a\\040b rw shared:1 - nfs4 server:/a rw\n"
    assert watch._remote_devices(mounts) == {os.makedev(0, 40)}


def test_lock_files_are_no_change_and_no_document(cli, docs, monkeypatch):
    cli("index", docs, "-o", "index")
    for name in ("~$rents.xlsx", "~$notes.txt", "~WRL0001.tmp", ".~lock.rents.ods#"):
        (docs / name).write_text("Eve Fox has the mill open.")
    assert (len(index := build_index(docs)), index.unreadable) == (2, ())
    monkeypatch.delattr(indexer, "read_searched")
    assert cli("ask", SOLD, "index", "--model", "frequency").err == ""


def test_an_emptied_folder_and_a_spoilt_file_give_no_old_text(cli, asked, docs, pdf_of):
    (docs / "deed.pdf").write_bytes(pdf_of("Eve Fox sold the mill."))
    cli("index", docs / "deed.pdf", docs / "old", "-o", "index")
    (docs / "deed.pdf").write_text("half saved")
    (docs / "old/ship.txt").unlink()
    reply = asked(SOLD, "index")
    assert (reply["ranking"], [each["file"] for each in reply["unreadable"]]) == ([], ["docs/deed.pdf"])


def test_a_snapshot_answers_with_its_date_until_its_files_are_back(cli, asked, docs):
    index = build_index(docs, output="index")
    docs.rename("away")
    reply = asked(SOLD, "index")
    assert (reply["answer"], reply["snapshot"]) == ("Ann Lee", TODAY)
    assert TODAY in cli("ask", SOLD, "index", "--model", "frequency", "--html", "page.html").out
    assert TODAY in Path("page.html").read_text()
    assert TODAY in ask("Which zebra?", index, model="frequency").note
    Path("away/mill.txt").write_text("Eve Fox sold the mill.")
    Path("away").rename(docs)
    answers = ask(SOLD, index, model="frequency")
    assert (answers.answer, answers.snapshot, answers.note) == ("Eve Fox", None, "")


def test_one_lost_folder_of_two_is_left_out_and_named(docs):
    Path("more").mkdir(), Path("more/a.txt").write_text("The ship sank.")
    index = build_index(docs, "more")
    shutil.rmtree("more")
    for _ in range(2):
        assert "The ship sank." not in texts(index)
        assert [each.file for each in index.unreadable] == ["more"]


def move(folder, monkeypatch):
    folder.rename("away")


def empty(folder, monkeypatch):
    shutil.rmtree(folder), folder.mkdir(), (folder / ".keep").touch()


def close(folder, monkeypatch):
    """As root, no mode would do it."""

    def refusing(look):
        def call(path):
            if not isinstance(path, int) and os.path.realpath(path) == os.path.realpath(folder):
                raise PermissionError(13, "Permission denied")
            return look(path)

        return call

    for name in ("scandir", "listdir"):
        monkeypatch.setattr(os, name, refusing(getattr(os, name)))


@pytest.mark.parametrize(
    ("given", "lost", "fault"),
    [
        ("docs", "docs", move),
        ("docs", "docs", empty),
        ("docs", "docs", close),
        ("docs", "docs/old", close),
        ("docs", "docs/old", empty),
        ("docs/old/ship.txt", "docs/old", move),
    ],
)
def test_an_update_keeps_a_lost_folder_unless_told(cli, docs, contents, monkeypatch, given, lost, fault):
    Path("farm.txt").write_text("Cy Young ploughed the farm.")
    with monkeypatch.context() as mounted:
        mounted.setattr("os.path.ismount", lambda path: str(path).endswith("docs/old"))
        cli("index", given, "farm.txt", "-o", "index")
    before = contents(Path("index"))
    fault(Path(lost), monkeypatch)
    error = cli("index", "--update", "index", status=2).err
    assert f"{Path(lost).absolute()} " in error and "--update index --drop-missing" in error
    assert contents(Path("index")) == before
    cli("index", "--update", "index", "--drop-missing")
    assert not any(b"ship." in each and b"Roe" in each for each in contents(Path("index")).values())
    assert "roe" not in json.loads(Path("index/terms.json").read_text())
    cli("index", "--update", "index")


def test_an_update_empties_an_index_only_if_told(cli, asked, docs):
    cli("index", docs / "mill.txt", "-o", "index")
    (docs / "mill.txt").unlink()
    assert "--drop-missing" in cli("index", "--update", "index", status=2).err
    assert "0 document(s)" in cli("index", "--update", "index", "--drop-missing").err
    assert asked(SOLD, "index")["ranking"] == []
    (docs / "mill.txt").write_text("Eve Fox sold the mill.")
    assert asked(SOLD, "index")["answer"] == "Eve Fox"


def test_an_update_drops_what_was_plainly_deleted(cli, docs):
    cli("index", docs, "-o", "index")
    (docs / "old/ship.txt").unlink()
    assert "1 document(s)" in cli("index", "--update", "index").err


@pytest.mark.parametrize("replace", ["--update", "save"])
def test_no_file_is_replaced_while_it_is_mapped(cli, docs, monkeypatch, replace):
    if not (maps := Path("/proc/self/maps")).exists():
        pytest.skip("needs Linux")
    cli("index", docs, "-o", "index")
    mapped, rename, folder = [], Path.rename, str(Path("index").absolute())
    monkeypatch.setattr(
        Path, "rename", lambda *given: mapped.append(folder in maps.read_text()) or rename(*given)
    )
    Index.load("index").save("index") if replace == "save" else cli("index", replace, "index")
    assert mapped and not any(mapped)


def test_version_2_follows_its_files_and_without_them_is_a_snapshot(docs):
    old = Path(__file__).parents[1] / "compatibility" / "version-2" / "index"
    entry = ["docs", "mill.txt", [22, 1_600_000_000 * 10**9 + 43_200], 1, 1, []]
    sources = {"base": str(Path.cwd()), "format": None, "sources": ["docs"], "entries": [entry]}
    with writing_folder("index", INDEX) as draft:
        shutil.copytree(old, draft.path, dirs_exist_ok=True)
        (draft.path / "sources.json").write_text(json.dumps(sources))
        draft.facts.update(documents=1, version=2)
    assert texts(Index.load("index")) == texts(build_index(docs))
    docs.rename("away")
    index = Index.load("index")
    assert index.snapshot.startswith("2020-09-1") and index.search("airline")[0].passage.blocks[0].text


def test_a_pickled_index_still_follows(docs):
    copies = [
        pickle.loads(pickle.dumps(each)) for each in (build_index(docs, output="index"), Index.load("index"))
    ]
    (docs / "mill.txt").unlink()
    assert [texts(each) for each in copies] == [["Bob Roe bought a ship."]] * 2
