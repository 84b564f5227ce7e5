from random import Random

import pytest

from entityrank import Document, make_cloze, read_documents


def test_a_text_without_sentence_ends_gives_output_in_proportion(sample):
    words = [word for word in (sample / "news-train.jsonl").read_text().split() if word.isalpha()]
    text = " ".join(Random(0).choices(words, k=5000))
    questions = list(make_cloze([Document("run-on", text)], style="in-place"))
    assert len(text) < sum(len(question.passage) for question in questions) < 50 * len(text)


@pytest.mark.parametrize("style", ["next-sentence", "any-word", "last-word"])
def test_a_books_endless_sentence_is_neither_asked_nor_read(sample, style):
    text = " ".join(story.text for story in read_documents(sample / "news-dev.jsonl"))
    endless = ", ".join(filter(str.isalpha, text.split() * 3))
    questions = list(make_cloze([Document("book", f"{text} {endless}. {text.lower()}")], style=style))
    assert max(len(f"{each.passage} {each.question}".split()) for each in questions) <= 2000
