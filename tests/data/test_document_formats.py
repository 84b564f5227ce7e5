from importlib.resources import files

import pytest

from entityrank.data.example import Document
from entityrank.data.io import read_documents
from entityrank.errors import InputError

TEXT = 'Zoë met José at the café, and said "hello".\nThen they left.'


@pytest.mark.parametrize("name", ["7.story", "articles.jsonl", "articles.csv"])
def test_article_with_highlights(save, samples, name):
    assert list(read_documents(save(name, samples[name]))) == [
        Document("7", TEXT, ("Zoë met José", "They left"))
    ]


def test_plain_text_keeps_its_lines(save):
    text = "Story\n\nOnce upon\na time."
    assert list(read_documents(save("tale.txt", text))) == [Document("tale", text)]


def test_story_with_no_body_is_left_out(save):
    save("a.story", "\n\n@highlight\n\nOnly this\n")
    save("b.csv", "article,highlights\n,Only this\n")
    folder = save("c.story", "One.\n\nTwo.\n\n@highlight\n\nBoth\n").parent
    assert list(read_documents(folder)) == [Document("c", "One.\n\nTwo.", ("Both",))]


def test_csv_cell_can_be_a_whole_book(save):
    book = "word " * 40_000 + "end"
    [document] = read_documents(save("books.csv", f"text\n{book}\n"))
    assert document.text == book


def test_questions_are_not_documents(save, samples):
    with pytest.raises(InputError, match="line 1: 'article' is missing"):
        list(read_documents(save("q.jsonl", samples["native.jsonl"])))


@pytest.mark.parametrize(("part", "stories"), [("train", 36), ("dev", 10)])
def test_shipped_sample(part, stories):
    documents = list(read_documents(files("entityrank") / "sample" / f"news-{part}.jsonl"))
    assert len(documents) == stories
    assert all(len(document.highlights) >= 3 for document in documents)
