import textwrap
from collections import Counter
from dataclasses import replace
from random import Random

import pytest

from entityrank.data.example import Document
from entityrank.errors import InputError
from entityrank.synthetic.cloze import make_cloze
from entityrank.synthetic.tagger import WordRules

NAMES = ["Ada", "Bruno", "Cora", "Dirk", "Elsa", "Fritz", "Greta", "Hugo", "Ida", "Jonas", "Kurt", "Lena"]
NOUNS = ["apple", "boat", "coat", "door", "egg", "fence", "gate", "hat", "inn", "jug", "kite", "lamp"]


def tale(seed, sentences=40):
    pick = Random(seed).choice
    return " ".join(
        f'"It\'s the {pick(NOUNS)}," said {pick(NAMES)} to {pick(NAMES)} by the {pick(NOUNS)}.'
        for _ in range(sentences)
    )


def questions(*texts, **options):
    return list(make_cloze([Document("book", text) for text in texts], style="next-sentence", **options))


def names(example):
    return [candidate.name for candidate in example.candidates]


@pytest.mark.parametrize("entities", ["rules", "spacy"])
@pytest.mark.parametrize(("word_class", "words"), [("entity", NAMES), ("noun", NOUNS)])
def test_questions_follow_the_official_conventions(word_class, words, entities):
    made = questions(tale(1), word_class=word_class, entities=entities)
    assert len({example.id for example in made}) == len(made) > 20
    for example in made:
        assert len(example.passage.split("\n")) == 20
        assert example.passage.startswith("`` It 's the ")
        assert example.question.split().count("XXXXX") == 1
        assert example.answers[0] in set(words) & set(names(example))
        assert len(set(names(example)) & set(example.passage.split())) == 10


def test_nouns_make_up_for_too_few_entities():
    text = " ".join(f"Then Ada took the {noun}." for noun in NOUNS * 2)
    example = questions(text)[0]
    assert example.answers == ("Ada",)
    assert len(set(names(example)) & set(NOUNS)) == 9


def test_which_words_are_entities():
    elsewhere = Counter({"the": 2_000_000, "dog": 900, "suddenly": 500, "yak": 1})
    words = "Suddenly Aunt Ada King fed the dog , a yak and the hen-wife for days , and next morning too ."
    found = WordRules(elsewhere, salt="").classify(words.split())
    assert list(found.entities.values()) == ["King", "yak", "hen-wife", "days"]
    assert list(found.nouns.values()) == ["dog"]


def test_nothing_but_the_answer_depends_on_the_blanked_word():
    """The same distractors are drawn in the same order, and the answer takes one place among them."""
    passage = " ".join(f"We fed {name} by the gate." for name in (NAMES * 2)[:20])
    made = [questions(f"{passage} We thanked {name}.")[0] for name in NAMES]
    assert len({(example.passage, example.question) for example in made}) == 1
    always_offered = set.intersection(*(set(names(example)) for example in made))
    assert len(always_offered) == 9
    with pytest.raises(InputError, match="21 sentences"):
        questions(f"{passage} We thanked Zeno.")


def test_the_seed_draws_the_candidates():
    first, second = questions(tale(1), seed=1), questions(tale(1), seed=2)
    assert first == questions(tale(1), seed=1) != second
    assert [replace(e, candidates=None) for e in first] == [replace(e, candidates=None) for e in second]


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: textwrap.fill(text, 50).replace("\n", "\r\n"),
        lambda text: text.replace('"It', "“It").replace('"', "”").replace("'", "’"),
        lambda text: text.replace(" ", "  ").replace("said", "_said_"),
        lambda text: (
            f"Terms.\n*** START OF THE PROJECT GUTENBERG EBOOK A ***\n{text}\n"
            "*** END OF THE PROJECT GUTENBERG EBOOK A ***\nMore terms."
        ),
    ],
)
def test_the_way_text_was_saved_changes_nothing(resave):
    assert questions(resave(tale(1))) == questions(tale(1))


def test_title_lines_part_tokenised_books():
    def tokenised(seed):
        return tale(seed).replace("\"It's", "`` It 's").replace(',"', " , ''").replace(".", " .\n")

    text = f"_BOOK_TITLE_ : one\n{tokenised(1)}_BOOK_TITLE_ : two\n{tokenised(2)}"
    assert questions(text) == questions(tale(1), tale(2))


def test_a_collection_joins_the_stories_that_it_contains_and_asks_nothing_twice():
    first, second, other = tale(1, 120), tale(2, 120), tale(3, 120)
    made = questions(first, second, other, f"{first} {second} {tale(4)}", first)
    groups = list({example.id.split("-")[0]: example.group for example in made}.values())
    assert len(groups) == 4
    assert groups[0] == groups[1] == groups[3] != groups[2]
    assert len({(example.passage, example.question) for example in made}) == len(made)
