import json
from dataclasses import replace

import pytest
import torch

from entityrank import Candidate, Example, InputError, NeuralReader, write_examples
from entityrank.neural.encoding import Words, question_words
from entityrank.neural.layers import LONGEST_SPAN, best_spans, scored_spans


@pytest.fixture(scope="module")
def bidaf(small_reader, plain_deeds):
    return small_reader("bidaf", epochs=6).fit(plain_deeds(200))


@pytest.mark.parametrize(
    ("passage", "answer", "expected"),
    [
        ("Anna met Ann, and ann met Ann.", "Ann", [(2, 2), (7, 7)]),
        ("in New\nYork", " new york ", [(1, 2)]),
        ("It cost $2.5m (net).", "$2.5m", [(2, 5)]),
        ("小猫用iPhone拍照。", "用iPhone", [(2, 3)]),
        ("a cafe\u0301s b", "b", [(2, 2)]),
        ("Anna", "Ann", []),
        ("Anna", " ", []),
    ],
)
def test_an_answer_occurs_as_whole_words(passage, answer, expected):
    assert Words.of(Example(passage, "?")).occurrences(answer) == expected


def test_a_blank_is_one_word_however_it_is_written():
    for blank in "___", "[MASK]", "@placeholder":
        assert question_words(Example("x", f"Then {blank} left.")) == ["Then", "@placeholder", "left", "."]


def test_the_best_spans_are_those_of_a_plain_search():
    bounds = torch.randn(1, 2, 50, generator=torch.Generator().manual_seed(0))
    spans = [[first, last] for first in range(50) for last in range(first, min(first + LONGEST_SPAN, 50))]
    spans.sort(key=lambda span: -(bounds[0, 0, span[0]] + bounds[0, 1, span[1]]).item())
    assert best_spans(bounds, 20)[0].tolist() == spans[:20]


def test_spans_that_are_spelt_alike_add_up():
    bounds = torch.tensor([[0.5, 0.2, 0.3], [0.1, 0.3, 0.6]]).log()
    phrases, scores = scored_spans(Example("Bo met Bo", "Who?"), bounds)
    found = {phrase.name: (phrase.mentions, score) for phrase, score in zip(phrases, scores, strict=True)}
    assert set(found) == {"Bo", "met", "Bo met", "met Bo", "Bo met Bo"}
    assert found["Bo"][0] == ((7, 9), (0, 2))
    assert torch.tensor(found["Bo"][1]).exp().item() == pytest.approx(0.5 * 0.1 + 0.3 * 0.6)


def test_a_span_reader_ranks_spans_or_the_given_candidates(bidaf):
    example = Example("Ann sang. Ed Roe ran. Bo slept.", "Who ran?")
    listed = replace(example, candidates=("Zed", "Ann", Candidate("Mr Roe", aliases=("Ed Roe",))))
    spans, given, none, tiny = bidaf.rank(
        [example, listed, replace(example, candidates=()), Example("x", "y")]
    )
    assert (spans.answer, spans.candidates[0].mentions[0]) == ("Ed Roe", (10, 16))
    assert sum(spans.probabilities) == pytest.approx(1)
    assert [candidate.name for candidate in given.candidates] == ["Mr Roe", "Ann", "Zed"]
    assert (none.answer, tiny.answer) == (None, "x")


def test_a_span_reader_is_stored_compared_and_ensembled(bidaf, plain_deeds, cli, tmp_path):
    questions, model, both = (tmp_path / name for name in ("questions.jsonl", "bidaf.model", "both.model"))
    write_examples(examples := plain_deeds(20, seed=3), questions)
    bidaf.save(model)
    assert NeuralReader.load(model).rank(examples) == bidaf.rank(examples)
    cli("ensemble", model, "frequency", "--valid", questions, "-o", both)
    compared = json.loads(cli("compare", model, both, "--on", questions, "--json", "--device", "cpu").out)
    assert [each["f1"] >= 0.9 for each in compared["models"]] == [True, True]


def test_answers_that_are_not_in_their_passages_are_refused(small_reader):
    with pytest.raises(InputError, match="among the words of its passage"):
        small_reader("bidaf").fit([Example("Ann sang.", "Did she?", answers="yes")])
