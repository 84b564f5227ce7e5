import pytest
from hypothesis import given
from hypothesis import strategies as st

from entityrank.candidates.names import Casing, find_entities


def entities(*sentences, casing=None):
    words, starts = [], []
    for sentence in sentences:
        starts.append(len(words))
        words += sentence.split()
    return [(entity.name, *entity.aliases) for entity in find_entities(words, starts, casing)]


@pytest.mark.parametrize(
    "marked",
    [
        "[Irish] Prime Minister [Ann Daly] spoke on Monday , June 3 .",
        "He met Secretary of State [Omar Reed] and Dr. [Voss] .",
        "She left the [Bank of Norland] for the [Dale County Sheriff 's Office] .",
        "The [Food and Seed Administration] warned [Hamid al - Nouri] .",
        "A [Leeds] - based firm hired [Han Mi - rae] and [Eva Stone - Hart] .",
        'They filmed " [The Road to Nowhere] " with an [iPad] on [Flight 12] .',
        "It was [Brazilian] [Ana Reis] against [Ohio] [Democrats] .",
        "Tomorrow I watch TV .",
    ],
)
def test_edges_of_names(marked):
    expected = [part.split("]")[0] for part in marked.split("[")[1:]]
    assert [name for name, *_ in entities(marked.replace("[", "").replace("]", ""))] == expected


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("Ada King", "King", True),
        ("Ada King", "Ada", True),
        ("Ada M. King", "Ada King", True),
        ("World Chess Union", "WCU", True),
        ("Department of Trade", "Trade Department", True),
        ("Acme Inc.", "Acme", True),
        ("Kenya", "Kenyans", True),
        ("France", "French", True),
        ("U.S.", "United States", True),
        ("Leeds United", "Leeds", True),
        ("Leeds", "Leeds United", False),
        ("New Mexico", "Mexico", False),
        ("Ada King", "Tom King", False),
    ],
)
def test_aliases(first, second, same):
    assert len(entities(f"We saw {first} , then saw {second} .")) == (1 if same else 2)


def test_a_shared_surname_goes_to_the_first_bearer():
    found = entities("We saw Ada King and Tom J. King , but King left .")
    assert found == [("Ada King", "King"), ("Tom J. King",)]


def test_a_first_word_is_judged_by_the_passage_then_by_other_text():
    assert entities("Police came .", "We like the police .") == []
    assert entities("Police came .", "Voss left .") == [("Police",), ("Voss",)]
    casing = Casing()
    casing.add(["Call", "the", "police"], [0])
    assert entities("Police came .", "Voss left .", casing=casing) == [("Voss",)]


WORDS = st.sampled_from(
    [
        "Ada",
        "King",
        "Bank",
        "of",
        "the",
        "and",
        "for",
        "-",
        "al",
        "&",
        '"',
        "'s",
        "Dr.",
        "Secretary",
        "I",
        ".",
    ]
)


@given(st.lists(WORDS | st.text(min_size=1, max_size=2), max_size=12))
def test_mentions_never_overlap_or_leave_the_passage(words):
    spans = sorted(span for entity in find_entities(words, [0, 5]) for span in entity.spans)
    edges = [0, *(edge for span in spans for edge in span), len(words)]
    assert edges == sorted(edges)
    assert all(start < end for start, end in spans)
