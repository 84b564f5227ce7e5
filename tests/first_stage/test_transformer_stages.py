"""The pretrained models as stages of `wh-transformer`. Small ones stand in for the two that tests do not download."""

import re
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from entityrank import Document, Example, InputError, ask, load_scorer, write_examples
from entityrank.data.ranking import Phrase
from entityrank.first_stage.transformer import excerpts, stages
from entityrank.first_stage.transformer.reader import PIECE, Logits
from entityrank.qa.ask import inquire
from entityrank.qa.server.reasons import reasons_for
from entityrank.text.parser import Parser

pytestmark = pytest.mark.usefixtures("stand_in_transformers")

FILLER = " ".join(f"Barge {number} carried {number + 20} tons of gravel." for number in range(60))
TEXT = f"Ann Lee sold the mill in 1990. {FILLER} Nobody wanted gravel that year. Profits fell as a result."


@pytest.fixture
def given(monkeypatch):
    """The texts that the cross-encoder, the reader and the checker are given, in that order."""
    texts, cached = [], excerpts._cached

    def recording(model, batch, run):
        texts.append([each.text for each in batch])
        return cached(model, batch, run)

    monkeypatch.setattr(excerpts, "_cached", recording)
    return texts


def test_a_plain_winner_is_only_checked_in_its_own_sentence(given):
    answers = ask("When did Ann Lee sell the mill?", text=f"Sales\n\n{TEXT}", model="wh-transformer")
    assert answers.ranking[0].candidate == "1990"
    assert given[1:] == [[], ["Ann Lee. Sales. Ann Lee sold the mill in 1990."]]


def test_an_open_question_has_a_few_sentences_scored_read_and_checked(given):
    answers = ask("Why were earnings lower?", text=TEXT, model="wh-transformer")
    assert "Nobody wanted" in answers.ranking[0].candidate
    scored, (read,), checked = given
    assert 1 <= len(scored) <= 4 and len(read) < len(TEXT) / 3 and 1 <= len(checked) <= 2


@pytest.mark.parametrize(
    ("sentence", "text"),
    [
        (2, "Acme. Rent. Ann pays $5."),
        (3, "Acme. Rent. Ann pays $5. It is due monthly."),
        (4, "Acme. Rent. It may rise."),
        (6, "Acme. Repairs. Bo mends the roof."),
    ],
)
def test_a_sentence_is_read_under_its_heading_and_after_what_it_refers_to(sentence, text):
    paragraphs = "Rent", "Ann pays $5. It is due monthly.", "It may rise.", "Repairs", "Bo mends the roof."
    passage = "\n\n".join(["» Acme / Lease / Terms", *paragraphs])
    featurizer = load_scorer("wh-transformer").model_.featurizer
    (case,) = featurizer.cases([Example(passage, "Who pays?")], Parser(featurizer.pipeline))
    excerpt = excerpts.Excerpt.under_heading(case, sentence)
    assert excerpt.text == text
    words = np.array([(*found.span(), 0, 0) for found in re.finditer(r"\w+", text)], PIECE)
    kept = excerpt.in_passage(Logits(words, 0.0)).pieces[["start", "end"]].tolist()
    assert [passage[start:end] for start, end in kept] == re.findall(r"\w+", text)[2:]


def test_the_cross_encoder_and_then_the_reader_can_change_the_sentence_checked(case_of):
    case, stage = case_of("@entity0 . @entity1 . @entity2 ."), stages.CheckStage(sentences=1)
    case.scores["phrases"] = SimpleNamespace(chances=np.array([0.6, 0.3, 0.1]))
    assert stage._sentences(case) == [0]
    case.scores["transformer_relevance"] = {0: -2.0, 1: 0.0, 2: 0.0}
    assert stage._sentences(case) == [1]
    case.scores["transformer"] = [SimpleNamespace(spans={(22, 30): 9.0, (11, 19): 0.0}, total=9.0)]
    assert stage._sentences(case) == [2]
    assert replace(stage, sentences=3, coverage=1)._sentences(case) == [2, 1, 0]


@pytest.mark.parametrize("stage", [stages.RelevanceStage, stages.TransformerStage, stages.CheckStage])
def test_a_senseless_setting_is_refused(stage):
    with pytest.raises(InputError, match="coverage"):
        stage(coverage=0)


@pytest.mark.parametrize(("best", "tokens", "read"), [(3, 6, [0, 2, 3]), (3, 1, [2, 3]), (0, 1, [0])])
def test_the_sentence_before_the_best_is_read_however_few_tokens_are_allowed(case_of, best, tokens, read):
    case = case_of("@entity0 . @entity1 . @entity2 . @entity3 .")
    case.scores["phrases"] = SimpleNamespace(chances=np.where(np.arange(4) == best, 0.7, 0.1))
    assert stages.TransformerStage(tokens=tokens)._sentences(case).tolist() == read


def test_a_span_that_only_the_reader_finds_becomes_a_candidate(case_of):
    case = case_of("Ann Lee sold the old mill .", candidates=(Phrase("Ann Lee", (), ((0, 7),)),))
    widened = stages._with_phrases(case, [(13, 25), (0, 7)])
    assert [(each.name, each.mentions) for each in widened.candidates] == [
        ("Ann Lee", ((0, 7),)),
        ("the old mill", ((13, 25),)),
    ]


def test_its_scores_are_columns_that_explain_shows(cli, tmp_path):
    write_examples([Example(TEXT, "Why were earnings lower?")], tmp_path / "question.jsonl")
    assert "transformer_check" in cli("explain", "wh-transformer", tmp_path / "question.jsonl").out


def test_the_page_says_what_the_check_found():
    inquiry = inquire("When did Ann Lee sell the mill?", [Document("mill", TEXT)], "wh-transformer", 0, 5, 5)
    assert "A stronger reader, given the sentence alone, chose this too." in reasons_for(inquiry, 0).sentences


def test_another_reader_can_be_named(tmp_path):
    with pytest.raises(InputError, match=r"has no config\.json"):
        load_scorer(f"wh-transformer:{tmp_path}").rank([Example(TEXT, "Why were earnings lower?")])
    with pytest.raises(InputError, match="no pretrained reader"):
        load_scorer(f"wh:{tmp_path}")
