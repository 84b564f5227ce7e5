"""What lets a reader learn within an hour: excerpts, the start as a counter of shared words, and guided attention."""

import json

import numpy as np
import pytest

from entityrank import Example, InputError, NeuralReader, write_examples
from entityrank.models import shipped_models

torch = pytest.importorskip("torch")

from entityrank.neural.dataset import Dataset  # noqa: E402
from entityrank.neural.layers import times_own_passage  # noqa: E402
from entityrank.neural.settings import ReaderSettings  # noqa: E402
from entityrank.neural.training.excerpts import excerpts  # noqa: E402
from entityrank.neural.training.initialisation import _whitened  # noqa: E402

PASSAGE = "@entity1 woke . @entity2 slept . @entity3 sang loudly . @entity4 ran home ."


def asked(*pairs):
    return [Example(PASSAGE, question, answers=answer, tokenized=True) for question, answer in pairs]


def test_an_excerpt_has_the_first_sentence_and_those_nearest_the_questions():
    examples = asked(("___ ran", "@entity4"), ("___ sang", "@entity2"), ("___ sang", "@entity3"))
    cut = excerpts(Dataset.of(examples, ReaderSettings()), 1)
    words = [cut.spellings[each] for each in cut.passages.rows[:, 0]]
    assert " ".join(words) == "@entity1 woke . @entity3 sang loudly . @entity4 ran home ."
    assert [words[place] for place in cut.mentions.rows[:, 0]] == ["@entity1", "@entity3", "@entity4"]
    assert cut.answers.rows[:, 0].tolist() == [3, 2]  # the second question's answer was cut away


def test_training_goes_on_from_excerpts_to_whole_passages(small_reader, deeds):
    reader = small_reader(
        "stanford-ar", excerpt_epochs=1, excerpt_sentences=1, guided_attention=True, epochs=6, batch_size=8
    )
    assert reader.fit(deeds(300)).score(deeds(60, seed=1)) > 0.8
    assert reader.curve_[-1]["questions"] == 6 * 300


def test_the_overlap_start_answers_before_it_has_learnt(small_reader, deeds):
    def accuracy(start):
        sizes = {"hidden_size": 128, "embedding_size": 128, "learning_rate": 1e-9, "epochs": 1}
        return (
            small_reader("stanford-ar", initialisation=start, **sizes).fit(deeds(60)).score(deeds(60, seed=1))
        )

    assert accuracy("overlap") > accuracy("matched") + 0.15


@pytest.mark.parametrize(
    "changes",
    [
        {"reader": "as", "initialisation": "overlap"},
        {"reader": "as", "guided_attention": True},
        {"reader": "dcn", "excerpt_epochs": 1},
    ],
)
def test_a_setting_that_the_reader_cannot_use_is_refused(changes):
    with pytest.raises(InputError, match="is for"):
        ReaderSettings(**changes)


def test_each_question_meets_its_own_passage(untrained, deeds):
    _, batch = untrained("as", [*asked(("___ ran", "@entity4"), ("___ sang", "@entity3")), *deeds(2)])
    vectors, matrices = torch.randn(4, 3), torch.randn(3, 3, 5)
    expected = (vectors[:, None] @ matrices[batch.passage_of])[:, 0]
    assert torch.allclose(times_own_passage(vectors, matrices, batch), expected, atol=1e-5)


def test_whitened_vectors_have_one_length_and_no_common_direction():
    vectors = _whitened(np.random.default_rng(0).normal(5, [9, 1, 1, 0.1], (500, 4)))
    assert np.ptp(np.linalg.norm(vectors, axis=1)) < 1e-5
    assert np.abs(np.corrcoef(vectors.T) - np.eye(4)).max() < 0.1


def test_the_shipped_reader_gives_the_talks_table_by_kind(cli, news_dev, tmp_path):
    assert shipped_models()["cnn-stanford-ar"].stat().st_size <= 15_000_000
    write_examples(news_dev, tmp_path / "dev.jsonl")
    result = json.loads(
        cli("compare", "frequency", "cnn-stanford-ar", "--on", tmp_path / "dev.jsonl", "--json").out
    )
    assert result["models"][1]["accuracy"] == NeuralReader.load("cnn-stanford-ar").score(news_dev) > 0.5
    assert sum(kind["questions"] for kind in result["kinds"]) == len(news_dev)
