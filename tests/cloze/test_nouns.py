from random import Random

from entityrank import Document, make_cloze


def test_a_text_without_sentence_ends_gives_output_in_proportion(sample):
    words = [word for word in (sample / "news-train.jsonl").read_text().split() if word.isalpha()]
    text = " ".join(Random(0).choices(words, k=5000))
    questions = list(make_cloze([Document("run-on", text)], style="in-place"))
    assert len(text) < sum(len(question.passage) for question in questions) < 50 * len(text)
