import json
from pathlib import Path

import pytest

from entityrank import InputError, build_index, read_documents


def texts_of(index):
    return [index.passage(number).text for number in range(len(index))]


def test_nothing_in_a_folder_is_passed_over_silently(cli, tmp_path, zipped):
    folder, elsewhere = tmp_path / "docs", tmp_path / "elsewhere"
    folder.mkdir(), elsewhere.mkdir()
    (folder / "linked").symlink_to(elsewhere), (elsewhere / "back").symlink_to(folder)
    read = ["Apache-2.0", "Thumbs.md", "desktop.txt"]
    for name in [*read, "linked/a.txt"]:
        (folder / name).write_text("Ann Lee sold the mill.")
    (folder / "bad.docx").write_bytes(b"PK\x03\x04")
    (folder / "bad.txt.gz").write_bytes(b"\x1f\x8b\x08 cut short")
    (folder / "gone.txt").symlink_to("nowhere")
    (folder / "more.zip").write_bytes(zipped({"a.pdf": "none", "b.txt": "Bob Roe left."}))
    (folder / "run.py").write_text("print()")
    finished = cli("ask", "___ sold the mill", folder, "--json")
    record = json.loads(finished.out)
    assert sorted(record["ranking"][0]["files"]) == [f"{folder}/{name}" for name in read]
    unread = ["bad.docx", "bad.txt.gz", "gone.txt", "linked", "more.zip, member a.pdf", "run.py"]
    assert [each["file"] for each in record["unreadable"]] == [f"{folder}/{name}" for name in unread]
    assert "get a sound copy" in record["unreadable"][0]["reason"]
    assert all(name in finished.err for name in unread[:5]) and "1 more" in finished.err
    assert "Bob Roe left." in texts_of(build_index(folder))


def test_an_unreadable_file_that_was_named_stops_the_work_unless_skipped(tmp_path):
    (good := tmp_path / "a.txt").write_text("Ann Lee sold the mill.")
    (bad := tmp_path / "b.pdf").write_text("none")
    with pytest.raises(InputError, match=r"b\.pdf"):
        build_index(good, bad)
    assert build_index(good, bad, on_bad=(errors := []).append).documents == len(errors) == 1


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("Ada Byron,Rome\nBo Lee,Oslo", ["Ada Byron: Rome", "Bo Lee: Oslo"]),
        ("Ada,36\nBo Lee,40", ["Ada: 36", "Bo Lee: 40"]),
        ("Ada\nBo", ["Ada", "Bo"]),
        ("Who,Age\nAda,36", ["Who: Ada; Age: 36"]),
        ("Film,Star\nOld Mill,Bo Lee", ["Film: Star", "Film: Old Mill; Star: Bo Lee"]),
    ],
)
def test_a_csv_loses_no_row_to_its_header(tmp_path, rows, expected):
    (path := tmp_path / "a.csv").write_text(rows)
    assert texts_of(build_index(path)) == expected


def test_a_link_out_of_a_folder_is_read_only_if_its_target_is_named(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("docs").mkdir(), Path("private").mkdir()
    Path("docs/own.txt").write_text("Ann Lee sold the mill.")
    Path("private/pay.txt").write_text("Bob Roe got a rise.")
    Path("docs/pay.txt").symlink_to("../private/pay.txt")
    Path("docs/twice.txt").symlink_to("pay.txt")
    Path("docs/same.txt").symlink_to("own.txt")
    reply = json.loads(cli("ask", "___ got a rise", "docs", "--json", "--model", "frequency").out)
    assert (reply["ranking"], [each["file"] for each in reply["unreadable"]]) == (
        [],
        ["docs/pay.txt", "docs/twice.txt"],
    )
    assert [each.id for each in read_documents("docs")] == ["own", "same"]
    for named in ("private", "private/pay.txt", "docs/pay.txt"):
        index = build_index("docs", named)
        assert (texts_of(index).count("Bob Roe got a rise."), index.unreadable) == (1, ())
