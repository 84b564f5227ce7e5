"""The pretrained reader as a stage of `wh-transformer`."""

from types import SimpleNamespace

import numpy as np
import pytest

from entityrank import Example, InputError, ask, load_scorer, write_examples
from entityrank.data.ranking import Phrase
from entityrank.first_stage.transformer import stage as transformer_stage

pytest.importorskip("onnx")

FILLER = " ".join(f"Barge {number} carried {number + 20} tons of gravel." for number in range(60))
TEXT = f"Ann Lee sold the mill in 1990. {FILLER} Nobody wanted gravel that year. Profits fell as a result."


@pytest.fixture
def excerpts(monkeypatch):
    """The texts that the reader is given."""
    given, read = [], transformer_stage._read

    def recording(transformer, batch):
        given.extend(each.text for each in batch)
        return read(transformer, batch)

    monkeypatch.setattr(transformer_stage, "_read", recording)
    return given


def test_it_reads_a_few_sentences_and_only_when_the_ranker_is_unsure(excerpts):
    assert ask("When did Ann Lee sell the mill?", text=TEXT, model="wh-transformer").answer == "1990"
    assert excerpts == []
    assert "Nobody wanted" in ask("Why were earnings lower?", text=TEXT, model="wh-transformer").answer
    assert len(excerpts) == 1 and len(excerpts[0]) < len(TEXT) / 3


@pytest.mark.parametrize(("best", "tokens", "read"), [(3, 6, [0, 2, 3]), (3, 1, [2, 3]), (0, 1, [0])])
def test_the_sentence_before_the_best_is_read_however_few_tokens_are_allowed(case_of, best, tokens, read):
    case = case_of("@entity0 . @entity1 . @entity2 . @entity3 .")
    case.scores["phrases"] = SimpleNamespace(chances=np.where(np.arange(4) == best, 0.7, 0.1))
    assert transformer_stage.TransformerStage(tokens=tokens)._sentences(case).tolist() == read


def test_a_span_that_only_the_reader_finds_becomes_a_candidate(case_of):
    case = case_of("Ann Lee sold the old mill .", candidates=(Phrase("Ann Lee", (), ((0, 7),)),))
    widened = transformer_stage._with_phrases(case, [(13, 25), (0, 7)])
    assert [(each.name, each.mentions) for each in widened.candidates] == [
        ("Ann Lee", ((0, 7),)),
        ("the old mill", ((13, 25),)),
    ]


def test_its_scores_are_columns_that_explain_shows(cli, tmp_path):
    write_examples([Example(TEXT, "Why were earnings lower?")], tmp_path / "question.jsonl")
    assert "transformer" in cli("explain", "wh-transformer", tmp_path / "question.jsonl").out


def test_another_reader_can_be_named(tmp_path):
    with pytest.raises(InputError, match=r"has no config\.json"):
        load_scorer(f"wh-transformer:{tmp_path}").rank([Example(TEXT, "Why were earnings lower?")])
    with pytest.raises(InputError, match="no pretrained reader"):
        load_scorer(f"wh:{tmp_path}")
