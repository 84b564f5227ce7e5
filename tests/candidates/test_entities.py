from dataclasses import replace

import pytest

from entityrank import EntityRanker, Example, make_cloze, read_documents
from entityrank.candidates.entities import with_entities
from entityrank.candidates.phrases import with_phrases
from entityrank.text.parser import Parser
from entityrank.text.spacy_pipeline import DEFAULT_PIPELINE

TEXT = (
    "Moira Tennant met the Civil Aviation Board (CAB) on 3 March 2021. The CAB doubted Tennant's plan, "
    "which costs $42 million and needs 240 people."
)


def found(finder, question="___ left", **fields):
    (example,) = finder([Example(TEXT, question, **fields)], DEFAULT_PIPELINE)
    return {each.name: [TEXT[slice(*span)] for span in each.mentions or ()] for each in example.candidates}


def test_aliases_are_merged_and_values_are_candidates():
    assert found(with_entities) == {
        "Moira Tennant": ["Moira Tennant", "Tennant"],
        "Civil Aviation Board": ["Civil Aviation Board", "CAB", "CAB"],
        "3 March 2021": ["3 March 2021"],
        "$42 million": ["$42 million"],
        "240": ["240"],
    }


def test_in_a_long_text_every_use_of_a_name_counts_towards_its_type():
    filler = "It rained all day and nobody went out. " * 30
    text = f"The Peruvian army stood down. {filler}They flew to Peru. Crops failed in Peru. We left Peru."
    (example,) = with_entities([Example(text, "___ left")], DEFAULT_PIPELINE)
    assert [(each.name, each.kind) for each in example.candidates] == [("Peru", "GPE")]


def test_a_plain_question_gets_phrases():
    assert {"Tennant's plan", "$42 million"} <= found(
        lambda examples, name: with_phrases(examples, Parser(name)), "What did the CAB doubt?"
    ).keys()


@pytest.mark.parametrize("model", ["news", "wh"])
def test_given_candidates_are_matched_in_any_case(model):
    question = "___ doubted the plan" if model == "news" else "Who doubted the plan?"
    example = Example("Ann Lee wrote a plan. The board of trustees doubted the plan.", question)
    listed = replace(example, candidates=["ann lee", "BOARD OF TRUSTEES", "Nobody"])
    assert EntityRanker.load(model).predict([listed]) == ["BOARD OF TRUSTEES"]


@pytest.mark.parametrize("model", ["news", "wh"])
def test_answers_and_batches_change_no_ranking(model, sample):
    made = list(make_cloze(read_documents(sample / "news-dev.jsonl"), as_written=True, limit=12))
    examples = [replace(e, candidates=None) for e in made]
    if model == "wh":
        examples = [replace(e, question=e.question.replace("@placeholder", "what")) for e in examples]
    ranker = EntityRanker.load(model)
    assert ranker.rank(examples) == [ranker.rank([replace(e, answers=())])[0] for e in examples]
