import textwrap
import unicodedata
from dataclasses import replace

import pytest

from entityrank.data.example import Document
from entityrank.errors import InputError
from entityrank.synthetic.cloze import make_cloze

ARTICLE = """Lima (Wire) -- Peruvian climber Inés Varga reached the top of Mount Tallis on Friday.

"It wasn't easy," Varga told the Andes Climbing Union. The ACU's doctor, Tom Hale, met her in Peru."""
STORY = Document("story", ARTICLE, ("Varga climbs Mount Tallis", "Hale will fly to Oslo."))


def long_story(topic, days=range(60)):
    text = " ".join(f"On day {day} Ada King counted {topic} number {day * 7} again." for day in days)
    return Document(topic, text, (f"King counts {topic}",))


def test_anonymised_questions_follow_the_official_conventions():
    made = list(make_cloze([STORY], anonymize=True))
    assert {example.passage for example in made} == {
        "@entity0 ( @entity1 ) -- @entity2 climber @entity3 reached the top of @entity4 on friday . "
        "\" it was n't easy , \" @entity3 told the @entity5 . the @entity5 's doctor , @entity6 , met her in "
        "@entity2 ."
    }
    assert [(example.question, *example.answers) for example in made] == [
        ("@placeholder climbs @entity4", "@entity3"),
        ("@entity3 climbs @placeholder", "@entity4"),
        ("@placeholder will fly to @entity7", "@entity6"),
    ]
    assert dict(made[2].entity_names)["@entity7"] == "Oslo"
    assert all(example.tokenized and example.candidates is None for example in made)
    assert len({example.id for example in made}) == 3
    assert len({example.group for example in made}) == 1


@pytest.mark.parametrize("entities", ["rules", "spacy"])
def test_named_questions_carry_aliases_and_mentions(entities):
    example = next(make_cloze([replace(STORY, highlights=("A doctor meets Inés Varga",))], entities=entities))
    answer = next(candidate for candidate in example.candidates if candidate.name == example.answers[0])
    assert example.question == "A doctor meets @placeholder"
    assert (answer.name, answer.aliases) == ("Inés Varga", ("Varga",))
    assert [example.passage[start:end] for start, end in answer.mentions] == ["Inés Varga", "Varga"]


@pytest.mark.parametrize("anonymize", [False, True])
def test_nothing_but_the_answer_depends_on_the_blanked_words(anonymize):
    """Among the fillers are a name that would join two chains, and one that the passage has only in part."""
    seen, answers = set(), set()
    for filler in ("Varga", "Lima", "ACU", "Tom Varga Hale", "Lima Tallis", "Peruvians"):
        story = replace(STORY, highlights=(f"Oslo greets {filler} , says Inés",))
        made = make_cloze([story], anonymize=anonymize)
        example = next(example for example in made if "greets @placeholder" in example.question)
        answers.add(example.answers)
        seen.add(replace(example, answers=()))
    assert len(seen) == 1
    assert len(answers) > 3


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace('"It', "“It").replace('"', "”").replace("'", "’").replace("--", "—"),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace(" ", "  "),
        lambda text: text.replace(" ", "\xa0"),
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: "\n\n".join(textwrap.fill(part, 24) for part in text.split("\n\n")),
    ],
)
def test_the_way_text_was_saved_changes_nothing(resave):
    resaved = Document("other", resave(ARTICLE), tuple(map(resave, STORY.highlights)))
    assert list(make_cloze([resaved])) == list(make_cloze([STORY]))


def test_repeats_are_dropped_and_borrowers_share_a_group():
    first, other = long_story("sheep"), long_story("goats")
    updated = replace(first, text=f"{first.text} Then she slept.", highlights=("King sleeps",))
    sequel = long_story("sheep", range(32, 92))
    made = list(make_cloze([first, first, updated, other, sequel]))
    assert [example.question.split()[-1] for example in made] == ["sheep", "goats", "sheep"]
    assert made[0].group == made[2].group != made[1].group


def test_a_highlight_with_a_blank_of_its_own_is_passed_over():
    story = replace(STORY, highlights=("Varga says ___ it", "Hale waits"))
    assert [example.question for example in make_cloze([story])] == ["@placeholder waits"]


def test_limit_counts_questions():
    assert list(make_cloze([STORY], limit=2)) == list(make_cloze([STORY]))[:2]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"style": "cnn"}, "highlights or next-sentence"),
        ({"entities": "ner"}, "rules or spacy"),
        ({"word_class": "verb"}, "entity or noun"),
        ({"word_class": "noun"}, "entities only"),
        ({"style": "next-sentence", "anonymize": True}, "keep their names"),
        ({"limit": 0}, "at least 1"),
    ],
)
def test_bad_options_fail_at_the_call(options, message):
    with pytest.raises(InputError, match=message):
        make_cloze([STORY], **options)


@pytest.mark.parametrize(
    ("story", "message"),
    [
        (replace(STORY, highlights=()), "--style next-sentence"),
        (long_story("sheep", range(300)), "at most 2000 tokens"),
        (replace(STORY, text=ARTICLE.lower()), "keep its capitals"),
    ],
)
def test_making_no_question_is_an_error_that_says_why(story, message):
    with pytest.raises(InputError, match=message):
        list(make_cloze([story]))
