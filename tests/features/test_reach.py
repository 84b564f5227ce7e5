"""A user's template has spaCy read only what it can read itself, and sees what it would see in a whole `Doc`."""

from operator import attrgetter

import numpy as np
import pytest

from entityrank import Example
from entityrank.candidates.annotation import annotate
from entityrank.candidates.case import Case
from entityrank.features.reach import reach_of
from entityrank.features.user_view import UserCase
from entityrank.text.docs import Reach
from entityrank.text.parser import Parser
from entityrank.text.spacy_pipeline import DEFAULT_PIPELINE

PASSAGE = (
    "Ada sold the ship. It rained, and there was a flood. Let's go, we're gonna win! Bo has not bought it."
)
KIND = attrgetter("ent_type_")
TAGS = {"NOUN", "VERB"}


def label_of(span):
    return span.root.dep_


def by_import(case):
    import operator

    return operator.attrgetter("ents")(case.doc)


@pytest.mark.parametrize(
    ("function", "reach"),
    [
        (lambda case: np.array([each[0][0].pos_ in TAGS for each in case.spans]), Reach.TOKENS),
        (lambda case: [label_of(each[0]) for each in case.spans], Reach.PARSE),
        (lambda case: [len(list(case.doc.sents))], Reach.PARSE),
        (lambda case: [each[0][0].ent_type_ for each in case.spans], Reach.ALL),
        (lambda case: [KIND(each[0][0]) for each in case.spans], Reach.ALL),
        (lambda case, name="ents": getattr(case.doc, name), Reach.ALL),
        (by_import, Reach.ALL),
    ],
)
def test_the_reach_of_code(function, reach):
    assert reach_of(function) == reach


def case_of(example, reach):
    return UserCase(Case(*next(annotate([example])), {}, Parser(DEFAULT_PIPELINE)), reach)


def seen(doc):
    return [(t.text, t.tag_, t.pos_, str(t.morph), t.lemma_, t.dep_, t.head.i, t.left_edge.i) for t in doc]


@pytest.mark.parametrize("reach", [Reach.TOKENS, Reach.PARSE])
def test_a_lesser_reach_shows_the_same_tokens(reach, news_dev):
    for example in [Example(PASSAGE, "___ sold it", candidates=("Ada", "Bo")), *news_dev[::12]]:
        light, whole = case_of(example, reach), case_of(example, Reach.ALL)
        assert seen(light.doc) == seen(whole.doc) and seen(light.question_doc) == seen(whole.question_doc)


def test_a_sentence_without_a_mention_is_parsed_only_when_it_is_read():
    case = case_of(Example(PASSAGE, "___ sold it", candidates=("Ada", "Bo")), Reach.TOKENS)
    assert [each[0][0].dep_ for each in case.spans] == ["nsubj", "nsubj"]
    before = len(case._parser._parses)
    rest = case.doc[5:14]
    assert len(case._parser._parses) == before
    assert rest[1].lemma_ == "rain"
    assert len(case._parser._parses) == before + 1
