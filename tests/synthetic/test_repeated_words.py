import pytest

from entityrank import Document, InputError, make_cloze

OPENING = " ".join(f"On day {number} the rain fell again." for number in range(20))
BOOK = Document("a", f'{OPENING} Mira found a lantern. "Give me the lantern, Mira, before the rain stops."')


def last_sentence(style):
    return [question for question in make_cloze([BOOK], style=style) if "Give" in question.question]


def test_any_word_blanks_each_content_word_that_twenty_sentences_have_used():
    questions = last_sentence("any-word")
    assert [question.answers for question in questions] == [("lantern",), ("Mira",), ("rain",)]
    assert questions[1].question == "`` Give me the lantern , XXXXX , before the rain stops . ''"
    assert all(len(q.passage.splitlines()) == 20 and q.candidates is None for q in questions)


def test_last_word_stops_at_the_end_of_a_clause_after_the_fewest_sentences_with_fifty_tokens():
    questions = last_sentence("last-word")
    assert [(question.question, question.answers) for question in questions] == [
        ("`` Give me the XXXXX", ("lantern",)),
        ("`` Give me the lantern , XXXXX", ("Mira",)),
    ]
    lengths = [len(line.split()) for line in questions[0].passage.splitlines()]
    assert sum(lengths[1:]) < 50 <= sum(lengths)


@pytest.mark.parametrize("style", ["any-word", "last-word"])
@pytest.mark.parametrize(
    ("text", "message"), [("A lamp. She lit the old lamp.", "longer texts"), ("小猫在钓鱼。", "for English")]
)
def test_a_text_that_gives_no_question_is_refused_with_the_reason(style, text, message):
    with pytest.raises(InputError, match=message):
        list(make_cloze([Document("a", text)], style=style))
