import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from entityrank.data.example import Candidate, Example
from entityrank.data.io import read_examples, write_examples, write_json_lines
from entityrank.data.records import as_examples, example_to_record
from entityrank.errors import InputError


def example_from_record(record):
    return as_examples([record])[0]


RECORD = {"passage": "Ada met Bo.", "question": "___ met Bo."}
PLAIN = Example(**RECORD)
FULL = Example(
    "Zoë met Bo.\nZ left.",
    "Who left?",
    id="q1",
    group="story",
    answers=("Zoë", "a|b"),
    candidates=(Candidate("Zoë", ("Z",), ((0, 3), (12, 13))), Candidate("|"), Candidate("Cy", mentions=())),
    tokenized=True,
    language="fr",
    entity_names=(("@entity1", "Star Wars: Episode IV"),),
)
EXAMPLES = [FULL, PLAIN, Example("Nobody came.", "Who came?", candidates=())]


@pytest.mark.parametrize("suffix", ["", ".gz", ".bz2", ".xz", ".zst"])
def test_written_examples_read_back_and_repeat(tmp_path, suffix):
    first, second = tmp_path / f"a.jsonl{suffix}", tmp_path / f"b.jsonl{suffix}"
    assert write_examples(iter(EXAMPLES), first) == write_examples(EXAMPLES, second) == 3
    assert list(read_examples(first)) == EXAMPLES
    assert first.read_bytes() == second.read_bytes()
    assert first.read_bytes().startswith(b"{") == (not suffix)


def test_gzip_header_has_no_time(tmp_path):
    write_examples(EXAMPLES, tmp_path / "a.jsonl.gz")
    assert (tmp_path / "a.jsonl.gz").read_bytes()[4:8] == bytes(4)


def test_interrupted_write_keeps_the_earlier_file(save, tmp_path):
    def interrupted():
        yield RECORD
        raise KeyboardInterrupt

    path = save("a.jsonl", "earlier")
    with pytest.raises(KeyboardInterrupt):
        write_json_lines(interrupted(), path)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "earlier"


def test_data_frame_directly_and_through_files(tmp_path):
    frame = pd.DataFrame(map(example_to_record, EXAMPLES))
    frame.to_csv(tmp_path / "q.csv")
    assert as_examples(frame) == as_examples(frame.convert_dtypes()) == EXAMPLES
    assert list(read_examples(tmp_path / "q.csv")) == as_examples(pd.read_csv(tmp_path / "q.csv")) == EXAMPLES


def test_numbers_and_arrays():
    record = RECORD | {"id": 0, "answers": 1969.0, "candidates": np.array([1969, 2001])}
    assert example_from_record(record) == Example(
        **RECORD, id="0", answers=("1969",), candidates=("1969", "2001")
    )


def test_own_name_wins_over_another_name():
    assert example_from_record({"context": "Other."} | RECORD) == PLAIN
    assert example_from_record(RECORD | {"context": "Other."}) == PLAIN


def test_mentions_follow_composed_accents():
    candidates = [{"name": "Bo", "mentions": [[9, 11]]}]
    example = example_from_record(RECORD | {"passage": "Zoe\u0308 met Bo.", "candidates": candidates})
    [(start, end)] = example.candidates[0].mentions
    assert example.passage[start:end] == "Bo"


@pytest.mark.parametrize(
    "mentions", [[0, 3], [[3, 3]], [[-1, 2]], [[0, 12]], [[0, 1, 2]], [["0", "3"]], "0-3"]
)
def test_mentions_are_checked(mentions):
    with pytest.raises(InputError, match="a mention of 'Ada' must be"):
        example_from_record(RECORD | {"candidates": [{"name": "Ada", "mentions": mentions}]})


@pytest.mark.parametrize(
    ("y", "answers"),
    [
        (["a|b", ["Ada", "Bo"]], [("a|b",), ("Ada", "Bo")]),
        (np.array(["Ada", "Bo"]), [("Ada",), ("Bo",)]),
        (pd.Series([1969, None], index=[5, 2]), [("1969",), ()]),
        (pd.DataFrame({"answer": ["Ada", "Bo"]}), [("Ada",), ("Bo",)]),
    ],
)
def test_y_replaces_the_answers(y, answers):
    examples = as_examples([FULL, RECORD], y)
    assert [example.answers for example in examples] == answers
    assert [example.id for example in examples] == [FULL.id, PLAIN.id]


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ("train.jsonl", None, "read_examples"),
        (RECORD, None, "X must be a list"),
        (PLAIN, None, "X must be a list"),
        ([RECORD, "Who?"], None, r"X\[1\]: a record must be an object"),
        ([RECORD], ["Ada", "Bo"], "X has 1 questions but y has 2"),
        ([RECORD], "A", "y must be a list"),
        ([RECORD], [True], r"y\[0\]: an answer must be text"),
    ],
)
def test_wrong_input_is_explained(X, y, message):
    with pytest.raises(InputError, match=message):
        as_examples(X, y)


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["name", "aliases", "mentions"]), inner)
    ),
    max_leaves=6,
)


@settings(max_examples=100, derandomize=True, database=None, deadline=None)
@given(field=st.sampled_from(list(example_to_record(FULL))), value=VALUES)
def test_any_value_is_refused_or_survives_a_round_trip(field, value):
    try:
        example = example_from_record(RECORD | {field: value})
    except InputError as error:
        assert "must be" in str(error) or "missing" in str(error)
    else:
        assert example_from_record(example_to_record(example)) == example
