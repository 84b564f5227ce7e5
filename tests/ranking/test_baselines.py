import random

import pytest

from entityrank import Example, load_scorer

PASSAGE = "Ada met Bo . Bo sold ships . Bo paid Cy . Cy bought boats ."


def scores(baseline, question, passage=PASSAGE, candidates=("Ada", "Bo", "Cy", "Zed")):
    (ranking,) = load_scorer(baseline).rank(
        [Example(passage, question, candidates=candidates, tokenized=True)]
    )
    return {
        candidate.name: score for candidate, score in zip(ranking.candidates, ranking.scores, strict=True)
    }


def test_frequency():
    assert list(scores("frequency", "XXXXX met Bo").items()) == [("Bo", 3), ("Cy", 2), ("Ada", 1), ("Zed", 0)]


def test_exclusive_frequency_puts_those_in_the_question_last():
    assert list(scores("exclusive-frequency", "XXXXX met Bo")) == ["Cy", "Ada", "Zed", "Bo"]


def test_word_distance():
    # Cy's second mention fits exactly; Bo's third is 4 off for both words; 8 is the most for a word.
    assert scores("word-distance", "XXXXX bought boats") == {"Cy": 0, "Bo": -8, "Ada": -16, "Zed": -24}


def test_word_distance_equals_a_plain_reference():
    generator, names = random.Random(0), ["Ada", "Bo"]
    for _ in range(20):
        words = names + generator.choices([*names, *"abcdefgh"], k=40)
        asked, blank = generator.choices("abcdefghi", k=5), generator.randrange(5)
        asked[blank] = "XXXXX"
        expected = dict.fromkeys(names, -1000)
        for mention, name in enumerate(words):
            if name in names:
                penalty = sum(
                    min([8, *(abs(p - mention - index + blank) for p, w in enumerate(words) if w == wanted)])
                    for index, wanted in enumerate(asked)
                    if index != blank
                )
                expected[name] = max(expected[name], -penalty)
        assert scores("word-distance", " ".join(asked), " ".join(words), names) == expected


@pytest.mark.parametrize("baseline", ["frequency", "exclusive-frequency", "word-distance"])
def test_no_candidates_give_an_empty_ranking(baseline):
    assert scores(baseline, "XXXXX met Bo", candidates=()) == {}
