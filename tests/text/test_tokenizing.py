import pytest

from entityrank import InputError
from entityrank.text import arrays
from entityrank.text.tokens import LONGEST_SENTENCE, tokenize_passage


def spellings(text, tokens):
    return [text[start:end] for start, end in tokens[["start", "end"]].tolist()]


def sentences(case):
    count = len(case.passage.bounds) - 1
    return [" ".join(spellings(*case.sentence(number))) for number in range(count)]


@pytest.mark.parametrize(
    ("text", "tokenized", "expected"),
    [
        ("Dr. Bo didn't pay $5.", False, ["Dr.", "Bo", "did", "n't", "pay", "$", "5", "."]),
        ("  🙂 Zoë,\t\tleft \n", False, ["🙂", "Zoë", ",", "left"]),
        ("(@entity1, @entity22)", False, ["(", "@entity1", ",", "@entity22", ")"]),
        (" didn't\u00a0pay,  🙂\u3000x", True, ["didn't", "pay,", "🙂", "x"]),
        ("a b c", True, ["a", "b", "c"]),
        ("a \ud800 b", False, ["a", "\ud800", "b"]),
    ],
)
def test_offsets_cut_out_each_token(text, tokenized, expected):
    assert spellings(text, tokenize_passage(text, tokenized, "en")) == expected


@pytest.mark.parametrize(
    ("text", "tokenized", "expected"),
    [
        ("Mr. Bo left. Why?! Rain", False, ["Mr. Bo left .", "Why ? !", "Rain"]),
        ('He said "Go." "No," I said.', False, ['He said " Go . "', '" No , " I said .']),
        ("It fell (hard.) Then rose.", False, ["It fell ( hard . )", "Then rose ."]),
        ("A title\n\nA wrapped\nline.", False, ["A title", "A wrapped line ."]),
        ("a left . b came .\n", True, ["a left .", "b came ."]),
        ("a left . b came\nc sat", True, ["a left . b came", "c sat"]),
    ],
)
def test_sentences(case_of, text, tokenized, expected):
    assert sentences(case_of(text, tokenized=tokenized)) == expected


def test_text_without_punctuation_is_cut(case_of):
    bounds = case_of("word " * (LONGEST_SENTENCE + 3)).passage.bounds
    assert bounds.tolist() == [0, LONGEST_SENTENCE, LONGEST_SENTENCE + 3]


def test_words_ignore_case_and_stems_join_inflections():
    capital, lower, inflected, irregular, other = tokenize_passage("Run run running ran rune", True, "en")
    assert capital["form"] != lower["form"]
    assert capital["word"] == lower["word"] != inflected["word"]
    assert lower["stem"] == inflected["stem"] == irregular["stem"] != other["stem"]


@pytest.mark.parametrize(
    ("trait", "expected"),
    [
        (arrays.STOP, ["the"]),
        (arrays.MARKER, ["@entity3"]),
        (arrays.CAPITAL, ["Bo"]),
        (arrays.NUMBER, ["12"]),
        (arrays.QUOTED, ["the", "ship"]),
        (arrays.PUNCTUATION, ["“", "”", "."]),
    ],
)
def test_traits(trait, expected):
    text = "@entity3 told Bo “ the ship ” sank 12 times ."
    tokens = tokenize_passage(text, True, "en")
    assert spellings(text, tokens[tokens["traits"] & trait > 0]) == expected


@pytest.mark.parametrize("blank", ["@placeholder", "XXXXX", "[MASK]", "_", "______"])
def test_a_blank_is_one_token_however_it_is_written(case_of, blank):
    question = f"Then ({blank}), our_guide, left."
    case = case_of("Bo left.", question, tokenized=False)
    assert spellings(question, case.asked) == ["Then", "(", blank, ")", ",", "our_guide", ",", "left", "."]
    assert case.blank == 2
    assert case.asked[2]["word"] == case_of("Bo left .").asked[0]["word"]


def test_a_plain_question_gets_a_blank_at_its_end(case_of):
    case = case_of("Bo left.", "Who left?", tokenized=False)
    assert (case.blank, len(case.asked)) == (3, 4)


def test_a_regional_language_code_is_its_language():
    assert (
        tokenize_passage("Bo left.", False, "en-GB").tolist()
        == tokenize_passage("Bo left.", False, "en").tolist()
    )


@pytest.mark.parametrize("tokenized", [True, False])
def test_an_unknown_language_is_refused(case_of, tokenized):
    with pytest.raises(InputError, match="'qq' is not supported"):
        case_of("Bo left .", language="qq", tokenized=tokenized)
