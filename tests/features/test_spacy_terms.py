"""Templates written in spaCy's own terms, and the parse templates that tell "not parsed" from "no match"."""

from pathlib import Path

import numpy as np
import pytest

from entityrank import Example, FeatureExtractor
from entityrank.features.registry import TEMPLATES
from entityrank.text import parser

QUESTION = Example(
    "Ada Lee sold the mill to Bo. Then Bo bought a ship.", "___ bought a ship.", candidates=["Ada Lee", "Bo"]
)


def matrices(function, examples=(QUESTION,)):
    return [
        each.matrix.ravel().tolist() for each in FeatureExtractor(features=[function]).fit_transform(examples)
    ]


def test_docs_line_up_with_tokens_and_mentions(case_of):
    case = case_of(QUESTION.passage, QUESTION.question, candidates=QUESTION.candidates, tokenized=False)
    assert case.doc.text == QUESTION.passage
    assert [len(sentence) for sentence in case.doc.sents] == [8, 6]
    assert [[(span.text, span.root.dep_, span.root.head.lemma_) for span in own] for own in case.spans] == [
        [("Ada Lee", "nsubj", "sell")],
        [("Bo", "pobj", "to"), ("Bo", "nsubj", "buy")],
    ]
    assert (case.doc[2].pos_, case.doc.ents[0].text, case.doc.ents[0].label_) == ("VERB", "Ada Lee", "PERSON")
    assert case.question_doc[case.blank].head.text == "bought"


def test_markers_are_parsed_as_names_but_keep_their_spelling(case_of):
    word = case_of("@entity7 sold the mill .").doc[0]
    assert (word.text, word.lemma_, word.pos_) == ("@entity7", "@entity7", "PROPN")


def test_a_batch_is_parsed_at_once_and_then_never_again(empty_cache, monkeypatch):
    batches, pipe = [], parser.pipe_sentences
    monkeypatch.setattr(
        parser, "pipe_sentences", lambda nlp, each, *rest: batches.append(len(each)) or pipe(nlp, each, *rest)
    )

    def verbs_after(case):
        return [sum(case.doc[span.end].pos_ == "VERB" for span in own) for own in case.spans]

    examples = [QUESTION, Example("Cy sang and Di danced.", "___ sang.", candidates=["Cy"])]
    assert matrices(verbs_after, examples) == matrices(verbs_after, examples) == [[1, 1], [1]]
    assert batches == [5]


@pytest.mark.parametrize(
    ("is_wanted", "expected"),
    [
        (lambda case, arcs: arcs["label"] == "nsubj", [1, 1]),
        (lambda case, arcs: arcs[:]["label"] != "nsubj", [0, 1]),
        (lambda case, arcs: np.isin(arcs["label"], ["pobj", "dobj"]), [0, 1]),
        (lambda case, arcs: arcs["tag"] == "NNP", [1, 2]),
        (lambda case, arcs: case.tokens["word"] == "bo", [0, 2]),
        (lambda case, arcs: case.tokens["form"] == "Lee", [1, 0]),
    ],
)
def test_hashed_fields_compare_with_text(is_wanted, expected):
    def count(case):
        return case.total(is_wanted(case, case.passage_arcs([0, 1]))[case.mentions["end"] - 1])

    assert matrices(count) == [expected]


@pytest.mark.parametrize(
    ("parsable", "heads", "verbs"),
    [
        ([True, True, True], [1, 0, 0], [1, 1, 0]),
        ([False, True, True], [-1, 0, 0], [1, 1, 0]),
        ([False] * 3, [-1] * 3, [-1] * 3),
    ],
)
def test_not_parsed_is_not_no_match(case_of, parsable, heads, verbs):
    case = case_of("@entity0 sang . they sang to @entity1 . @entity2 left .", "@placeholder sang .")
    case.parsable[:] = parsable
    assert TEMPLATES["dependency.v2"](case)[:, 0].tolist() == heads
    assert TEMPLATES["cooccurrence.v2"](case)[:, 1].tolist() == verbs
    assert TEMPLATES["dependency"](case)[:, 0].tolist() == np.maximum(heads, 0).tolist()


def test_the_manuals_template_runs():
    page = (Path(__file__).parents[2] / "docs" / "templates.md").read_text()
    exec(page.split("```python")[1].split("```")[0], namespace := {})
    assert matrices(namespace["same_next_tag"]) == [[1, 1]]
