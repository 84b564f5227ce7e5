import pytest

from entityrank import Example, load_scorer

NAMES = ("Alice", "Brian", "Carol", "David", "Emma", "Frank")


def ranked(passage, question):
    (ranking,) = load_scorer("frame-semantic").rank([Example(passage, question, candidates=NAMES)])
    return {
        candidate.name: round(score)
        for candidate, score in zip(ranking.candidates, ranking.scores, strict=True)
    }


def test_the_rules_apply_in_the_papers_order():
    passage = (
        "Alice thanked Frank. Frank visited Brian. Carol visited the museum. David visited Frank. Emma slept."
    )
    assert list(ranked(passage, "___ visited Frank.").items()) == [
        *[("David", 5), ("Carol", 3), ("Brian", 2), ("Alice", 1)],
        *[("Emma", 0), ("Frank", 0)],
    ]


@pytest.mark.parametrize(
    ("passage", "question", "strength"),
    [
        ("Alice is a doctor. Brian was the president.", "___ is the president.", 4),
        ("Alice arrested a thief. The pilot was arrested by Brian.", "___ arrested the pilot.", 5),
        ("Alice arrested a thief. The police arrested Brian.", "___ was arrested by the police.", 5),
        ("Alice opened a shop. Brian arrived and opened the door.", "___ opened the door.", 5),
        ("Alice opened a shop. They thanked Brian, who opened the door.", "___ opened the door.", 5),
        ("Alice opened a shop. The boy and Brian opened the door.", "___ opened the door.", 5),
    ],
)
def test_copulas_passives_and_implied_subjects(passage, question, strength):
    assert next(iter(ranked(passage, question).items())) == ("Brian", strength)


def test_without_a_match_it_is_exclusive_frequency():
    example = Example(
        "Alice met Brian. Brian met Carol. Brian and Carol left.", "Brian's friend ___", candidates=NAMES
    )
    frames, counts = (
        load_scorer(name).rank([example])[0] for name in ("frame-semantic", "exclusive-frequency")
    )
    assert frames.candidates == counts.candidates
    assert frames.answer == "Carol"
