import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from entityrank import Document, Index, InputError, ask, build_index
from entityrank.data.io import read_searched
from entityrank.documents.plain import plain_content
from entityrank.qa.index import indexer, update_index
from entityrank.qa.index.passages import passages_of


@pytest.fixture
def saved(cli, reports, tmp_path):
    cli("index", reports, "-o", tmp_path / "index")
    return tmp_path / "index"


def test_an_index_answers_as_its_documents_do(saved, reports):
    question = "Who discovered the orchid?"
    assert ask(question, saved) == ask(question, Index.load(saved)) == ask(question, reports)


def test_an_index_inside_the_folder_is_no_document(cli, reports, tmp_path):
    folder = shutil.copytree(reports, tmp_path / "copy")
    for _ in range(2):
        assert "7 document(s)" in cli("index", folder, "-o", folder / "index").err


def test_rare_words_count_for_more():
    index = build_index(Document(str(n), text) for n, text in enumerate(["mill", "mill", "orchid", "ship"]))
    assert [hit.passage.file for hit in index.search("mills and orchids", 5)] == ["2", "0", "1"]


@settings(max_examples=30, derandomize=True, database=None, deadline=None)
@given(
    st.lists(st.sampled_from(["word " * 90, "It ends. ", "\n\n", "x" * 900, "句。" * 99, "\f"]), max_size=30)
)
def test_passages_join_up_to_the_text(pieces):
    text = "".join(pieces)
    passages = list(passages_of("file", "", plain_content(text)))
    assert "".join(each.text for each in passages) == text
    assert all(text.startswith(each.text, each.start) and len(each.text) <= 2400 for each in passages)


def test_a_damaged_or_later_index_is_refused(saved):
    manifest = saved / "entityrank-index.json"
    (saved / "passages").write_bytes(b"")
    with pytest.raises(InputError, match="cut short"):
        Index.load(saved)
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"version": 99}))
    with pytest.raises(InputError, match="format version 99"):
        Index.load(saved)


def test_a_users_files_are_never_replaced(cli, saved, reports):
    assert "is not a search index" in cli("index", reports, "-o", reports, status=2).err
    (saved / "my.index.json").write_text("mine")
    cli("index", reports, "-o", saved)
    assert (saved / "my.index.json").read_text() == "mine"


def test_scores_are_those_of_bm25s():
    import bm25s

    texts = ["mill mill ship", "mill orchid", "ship", "orchid orchid orchid mill turbine"]
    peer = bm25s.BM25(k1=0.9, b=0.75)
    peer.index([text.split() for text in texts], show_progress=False)
    hits = build_index(Document(str(n), text) for n, text in enumerate(texts)).search("mill ship")
    scores = [score for _, score in sorted((hit.passage.file, hit.score) for hit in hits)]
    assert scores == pytest.approx(peer.get_scores(["mill", "ship"]).tolist())


def test_a_name_made_of_stop_words_is_found():
    index = build_index(Document("a", "Ann is the one who sold it."), Document("b", "The Who is a band."))
    assert [hit.passage.file for hit in index.search("What is The Who?")] == ["b"]


@pytest.mark.parametrize(
    "name", ["passages", "passage_starts", "rows", "weights", "term_starts", "terms.json"]
)
def test_changed_bytes_are_found_before_they_are_used(saved, name):
    (saved / name).write_bytes(bytes((saved / name).stat().st_size))
    with pytest.raises(InputError, match="damaged"):
        Index.load(saved).search("orchid")


def contents(index):
    hits = index.search("Who sold the mill, the bridge, the sheep or the orchid?", 99)
    return index.documents, index.unreadable, [(hit, hit.passage.blocks) for hit in hits]


def test_an_update_reads_only_what_changed_and_equals_a_new_index(cli, reports, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder, note = Path(shutil.copytree(reports, "docs")), Document("note", "Cy sold the sheep.")
    build_index(note, folder, output="index")
    assert "--update" not in cli("ask", "___ sold the mill", "index").err
    (folder / "added.txt").write_text("Ada sold the mill.")
    (folder / "minutes.md").write_text("Bo sold the bridge.")
    (folder / "log.jsonl").unlink()
    (folder / "scan.pdf").write_text("none")
    assert f"entityrank index --update {tmp_path}/index" in cli("ask", "___ sold the mill", "index").err
    fresh, read = build_index(note, folder), []
    monkeypatch.chdir(folder)
    monkeypatch.setattr(
        indexer, "read_searched", lambda *given: read.append(given[1]) or read_searched(*given)
    )
    cli("index", "--update", "../index")
    assert read == ["added.txt", "minutes.md", "scan.pdf"]
    updated = Index.load("../index")
    assert contents(updated)[::2] == contents(fresh)[::2] and updated.unreadable[0].file == "docs/scan.pdf"
    assert "--update" not in cli("ask", "___ sold the mill", "../index").err


def test_a_failed_update_leaves_the_old_index(reports, tmp_path):
    folder = shutil.copytree(reports, tmp_path / "docs")
    before = contents(build_index(folder, output=tmp_path / "index"))
    shutil.rmtree(folder)
    with pytest.raises(InputError, match="has moved or is gone"):
        update_index(tmp_path / "index")
    assert contents(Index.load(tmp_path / "index")) == before


def test_version_1_can_be_copied_but_not_updated(tmp_path):
    old = Index.load(Path(__file__).parents[1] / "compatibility" / "version-1" / "index")
    old.save(tmp_path / "copy")
    assert Index.load(tmp_path / "copy").search("airline") == old.search("airline") != []
    with pytest.raises(InputError, match="make it again"):
        update_index(tmp_path / "copy")
