import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from entityrank import EntityRanker, InputError, extract
from entityrank._runtime.folders import BLOCK_BYTES, INDEX, TABLE, StoredFolder, writing_folder
from entityrank._runtime.migrate import FORMAT_VERSION

VERSION_1 = Path(__file__).parents[1] / "compatibility" / "version-1"


def store(folder, kind=INDEX, **files):
    with writing_folder(folder, kind) as draft:
        draft.facts["documents"] = 7
        for name, content in files.items():
            (draft.path / name).write_bytes(content)
    return folder


def flip(path, place):
    content = bytearray(path.read_bytes())
    content[place] ^= 1
    path.write_bytes(content)


def test_only_the_blocks_in_use_are_checked(tmp_path):
    store(tmp_path, large=bytes(3 * BLOCK_BYTES + 1))
    flip(tmp_path / "large", BLOCK_BYTES)
    file = StoredFolder(tmp_path, INDEX).mapped("large")
    file.check(0, BLOCK_BYTES)
    file.check(2 * BLOCK_BYTES)
    for _ in range(2):
        with pytest.raises(InputError, match=r"large cannot be read.*entityrank index"):
            file.check(BLOCK_BYTES - 1, BLOCK_BYTES + 1)


def test_no_changed_bit_of_a_manifest_changes_what_it_says(tmp_path):
    facts = StoredFolder(store(tmp_path, one=b"1"), INDEX).facts
    assert facts["version"] == FORMAT_VERSION and facts["release"]
    manifest = tmp_path / INDEX.manifest
    for place in range(manifest.stat().st_size):
        flip(manifest, place)
        with pytest.raises(InputError):
            StoredFolder(tmp_path, INDEX)
        flip(manifest, place)


@pytest.mark.parametrize("name", ["part-00000.parquet", "_features.zip"])
def test_a_table_with_a_changed_bit_does_not_train(chen, tmp_path, name):
    table = shutil.copytree(chen.table, tmp_path / "table")
    flip(table / name, (table / name).stat().st_size // 2)
    with pytest.raises(InputError, match=f"{name} cannot be read"):
        EntityRanker().fit_tables(table)


@pytest.mark.parametrize(("name", "kind"), [("table", TABLE), ("index", INDEX)])
def test_replacing_deletes_only_what_the_manifest_lists(tmp_path, contents, name, kind):
    folder = shutil.copytree(VERSION_1 / name, tmp_path / name)
    mine = dict.fromkeys(["part-notes.parquet", "part-00001.parquet", "my.index.json"], b"mine")
    for name in mine:
        (folder / name).write_bytes(b"mine")
    for new in ("first", "second"):
        found = contents(store(folder, kind, **{new: b"new"}))
        assert found.pop(kind.manifest) and found == mine | {new: b"new"}
    assert list(tmp_path.iterdir()) == [folder]


@pytest.mark.parametrize("is_rerun", [False, True])
def test_what_is_saved_during_extraction_is_kept(news_dev, tmp_path, is_rerun):
    table = tmp_path / "table"
    if is_rerun:
        extract(news_dev, table, features="frequency")

    def questions():
        (table / "notes").mkdir(parents=True)
        (table / "notes" / "today.txt").write_text("mine")
        yield from news_dev

    assert extract(questions(), table, features="position").columns == ["position"]
    assert (table / "notes" / "today.txt").read_text() == "mine"


def test_a_users_file_gives_way_to_a_new_one_of_its_name(tmp_path, caplog):
    folder = store(tmp_path / "index", one=b"1")
    (folder / "two").write_bytes(b"mine")
    assert StoredFolder(store(folder, two=b"2"), INDEX).read("two") == b"2"
    assert (folder / "_kept-two").read_bytes() == b"mine" and "_kept-two" in caplog.text


@pytest.mark.parametrize("damage", [lambda text: text[:30], lambda text: text.replace(": 7", ": 8")])
def test_a_damaged_manifest_is_replaced_and_nothing_is_deleted(tmp_path, damage):
    folder = store(tmp_path / "index", one=b"old")
    (folder / INDEX.manifest).write_text(damage((folder / INDEX.manifest).read_text()))
    assert StoredFolder(store(folder, one=b"new"), INDEX).read("one") == b"new"
    assert (folder / "_kept-one").read_bytes() == b"old"


@pytest.mark.parametrize(
    "files",
    [{"notes.txt": "mine"}, {TABLE.manifest: json.dumps({"kind": TABLE.name, "version": 99})}],
    ids=["the user's", "a later release's"],
)
def test_other_folders_are_refused(tmp_path, files):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match="choose"):
        store(tmp_path, TABLE, one=b"1")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files


def test_a_users_file_that_a_kill_left_behind_comes_back(tmp_path):
    earlier = store(tmp_path / ".index.partial" / "earlier", one=b"old")
    (earlier / "notes.txt").write_text("mine")
    shutil.copytree(VERSION_1 / "index", tmp_path / "index")
    store(tmp_path / "index", two=b"new")
    assert {path.name for path in tmp_path.rglob("*")} == {"index", INDEX.manifest, "two", "notes.txt"}


def test_the_working_folder_can_be_the_output(news_dev, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert extract(news_dev, ".", features="frequency").questions == len(news_dev)


def test_a_mount_point_is_refused_before_the_work(tmp_path, monkeypatch):
    monkeypatch.setattr("os.path.ismount", lambda path: path == tmp_path)
    with pytest.raises(InputError, match="choose a folder inside it"):
        extract([], tmp_path)


def test_threads_that_save_one_folder_take_turns(tmp_path):
    with ThreadPoolExecutor(6) as threads:
        list(threads.map(lambda n: store(tmp_path / "index", a=bytes([n]), b=bytes([n])), range(24)))
    stored = StoredFolder(tmp_path / "index", INDEX)
    assert stored.read("a") == stored.read("b")
