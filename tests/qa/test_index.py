import json
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from entityrank import Document, Index, InputError, ask, build_index
from entityrank.documents.plain import plain_content
from entityrank.qa.passages import cut_passages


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
    passages = list(cut_passages("file", "", plain_content(text)))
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
