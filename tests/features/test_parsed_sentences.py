"""What reaches the parser, which is most of the cost of Chen's templates."""

import pytest

from entityrank import Example, FeatureExtractor
from entityrank.text import parser
from entityrank.text.spacy_pipeline import DEFAULT_PIPELINE

PASSAGE = (
    "@entity0 defeated @entity1 . @entity2 sang a song . the storm defeated everyone . "
    "@entity3 defeated @entity0 ."
)


@pytest.fixture
def parsed(empty_cache, monkeypatch):
    """The sentences that spaCy is given, as it sees them."""
    nlp, seen = parser.load_parser(DEFAULT_PIPELINE), []
    pipe = nlp.pipe

    def recording(docs, **options):
        docs = list(docs)
        seen.extend(doc.text.strip() for doc in docs)
        return pipe(docs, **options)

    monkeypatch.setattr(nlp, "pipe", recording)
    return seen


def featurize(*questions, features="chen2016", passage=PASSAGE):
    examples = [Example(passage, question, tokenized=True, answers=["@entity0"]) for question in questions]
    return FeatureExtractor(features=features).fit_transform(examples)


def test_only_sentences_that_can_match_are_parsed_each_once_with_stand_ins(parsed):
    featurize("@placeholder defeats @entity1 .", "XXXXX defeats @entity3 .")
    assert parsed == ["Jordan defeats Jordan .", "Jordan defeated Jordan ."]


def test_a_later_run_parses_only_what_is_new(parsed):
    featurize("@placeholder defeats @entity1 .")
    parsed.clear()
    featurize("@placeholder defeats @entity1 .", "@placeholder sings .")
    assert parsed == ["Jordan sings .", "Jordan sang a song ."]


def test_cooccurrence_parses_the_question_alone(parsed):
    featurize("@placeholder defeats @entity1 .", features=["cooccurrence"])
    assert parsed == ["Jordan defeats Jordan ."]


def test_the_other_six_parse_nothing(parsed):
    six = ["in_passage", "in_question", "frequency", "position", "ngram", "word_distance"]
    featurize("@placeholder defeats @entity1 .", features=six)
    assert parsed == []
