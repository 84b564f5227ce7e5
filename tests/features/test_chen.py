"""Chen's eight templates, against values counted from the text or given by a plain reference."""

import random

import numpy as np
import pytest

from entityrank.features.chen2016 import FARTHEST
from entityrank.features.feature_set import load_feature_set
from entityrank.features.registry import TEMPLATES

#          0   1   2  3  4    5 6  7    8   9    10 11  12 13  14    15
PASSAGE = "Ada met Bo in Rome . Cy sold the ship . Then Bo saw Paris ."
NAMES = ["Ada", "Bo", "Rome", "Cy", "Paris", "Zed"]


@pytest.fixture
def values(case_of):
    def by_candidate(template, question, passage=PASSAGE, candidates=NAMES):
        case = case_of(passage, question, candidates=candidates)
        rows = np.asarray(TEMPLATES[template](case), float).reshape(case.size, -1).tolist()
        return {c.name: row if len(row) > 1 else row[0] for c, row in zip(case.candidates, rows, strict=True)}

    return by_candidate


def test_the_set_holds_the_eight():
    assert [template.name for template in load_feature_set("chen2016").templates] == [
        *("in_passage", "in_question", "frequency", "position"),
        *("ngram", "word_distance", "cooccurrence", "dependency"),
    ]


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("in_passage", [1, 1, 1, 1, 1, 0]),
        ("in_question", [0, 0, 1, 0, 0, 1]),
        ("frequency", [1, 2, 1, 1, 1, 0]),
        ("position", [0, 2, 4, 6, 14, 16]),
    ],
)
def test_occurrence(values, template, expected):
    assert values(template, "XXXXX met Zed in Rome") == dict(zip(NAMES, expected, strict=True))


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        (
            "Ada met XXXXX in Rome",
            "left1 left2 right1 right2 left1_right1 left1_right2 left2_right1 left2_right2",
        ),
        ("Cy met XXXXX in Rome", "left1 right1 right2 left1_right1 left1_right2"),
        ("ada MET XXXXX in Paris", "left1 left2 right1 left1_right1 left2_right1"),
        ("met XXXXX saw", "left1 right1"),  # each side at another mention
        ("Ada saw XXXXX near Rome", ""),
        ("XXXXX", ""),
    ],
)
def test_ngram(values, question, expected):
    columns = TEMPLATES["ngram"].declaration.columns
    found = values("ngram", question)["Bo"]
    assert [column for column, value in zip(columns, found, strict=True) if value] == expected.split()


def test_ngram_looks_beside_the_whole_of_a_long_mention(values):
    found = values("ngram", "to XXXXX by", "off to New York by sea", ["New York"])
    assert found == {"New York": [1, 0, 1, 0, 1, 0, 0, 0]}


def test_word_distance(values):
    # The content words are `sold` at 7, `ship` at 9, and `cheaply`, which is absent.
    sums = {"Ada": 7 + 9, "Bo": 5 + 3, "Rome": 3 + 5, "Cy": 1 + 3, "Paris": 7 + 5, "Zed": 2 * FARTHEST}
    expected = {name: (total + FARTHEST) / 3 for name, total in sums.items()}
    assert values("word_distance", "XXXXX sold the ship , cheaply") == pytest.approx(expected)


def test_word_distance_without_content_words_is_the_farthest(values):
    assert set(values("word_distance", "it is XXXXX .").values()) == {FARTHEST}


def test_word_distance_equals_a_plain_reference(values):
    generator, names = random.Random(0), ["Ada", "Bo", "Cy"]
    for _ in range(30):
        words = generator.choices([*names, "ship", "sea", "the"], [1, 1, 1, 1, 1, 30], k=90)
        asked = generator.choices(["Ada", "ship", "sea", "fog"], k=3)

        def distance(place, wanted, words=words):
            return min(
                [FARTHEST, *(abs(p - place) for p, w in enumerate(words) if w == wanted and p != place)]
            )

        expected = {
            name: min(
                (
                    np.mean([distance(p, wanted) for wanted in asked])
                    for p, w in enumerate(words)
                    if w == name
                ),
                default=FARTHEST,
            )
            for name in names
        }
        found = values("word_distance", " ".join(["XXXXX", *asked]), " ".join(words), names)
        assert found == pytest.approx(expected, abs=1e-4)


def test_cooccurrence(values):
    assert values("cooccurrence", "XXXXX sells a house in Rome .") == {
        "Ada": [1, 0],
        "Bo": [1, 0],
        "Rome": [0, 0],  # not another entity
        "Cy": [0, 1],
        "Paris": [0, 0],
        "Zed": [0, 0],
    }


def test_a_shared_noun_is_no_cooccurrence(values):
    assert values("cooccurrence", "XXXXX painted the ship .")["Cy"] == [0, 0]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("@placeholder defeats the champion .", {"@entity0": [1, 0]}),
        ("the champion defeats @placeholder .", {"@entity1": [1, 0]}),
        ("they thanked the brave @placeholder .", {"@entity2": [0, 1]}),
        ("they praised the brave @placeholder .", {"@entity2": [1, 1]}),
        ("@placeholder sings a song .", {}),
    ],
)
def test_dependency(values, question, expected):
    passage = "@entity0 defeated @entity1 on monday . reporters praised a brave @entity2 ."
    found = values("dependency", question, passage, None)
    assert {name: row for name, row in found.items() if any(row)} == expected


def test_dependency_takes_the_head_of_a_long_mention(values):
    names = ["Bank of England", "Ada Byron"]
    found = values("dependency", "XXXXX hired a clerk .", "The Bank of England hired Ada Byron .", names)
    assert found == {"Bank of England": [1, 0], "Ada Byron": [0, 0]}
