import json

import pytest

from entityrank.data.example import Candidate, Example
from entityrank.data.io import read_examples
from entityrank.errors import InputError


@pytest.fixture
def read(save):
    return lambda name, text, **options: list(read_examples(save(name, text), **options))


def json_line(**fields):
    return json.dumps({"passage": "Ada met Bo.", "question": "___ met Bo."} | fields) + "\n"


def test_deepmind_keeps_colons_in_names(read, samples):
    assert read("abc.question", samples["deepmind.question"]) == [
        Example(
            "@entity1 saw @entity2 at the café .",
            "@placeholder saw a film",
            id="abc",
            answers=("@entity1",),
            tokenized=True,
            entity_names=(("@entity1", "Zoë"), ("@entity2", "Star Wars: Episode IV")),
        )
    ]


def test_chen(read, samples):
    assert read("dev.txt", samples["chen.txt"]) == [
        Example(
            "@entity1 saw @entity2 at the café .",
            "@placeholder saw a film",
            answers=("@entity1",),
            tokenized=True,
        )
    ]


def test_cbt(read, samples):
    passage = "\n".join(f"Zoë had {number} cups ." for number in range(1, 21))
    assert read("dev.txt", samples["cbt.txt"]) == [
        Example(passage, "XXXXX left .", answers=("Zoë",), candidates=("Bo", "Zoë"), tokenized=True)
    ]


@pytest.mark.parametrize(
    ("cell", "names"), [("a|b||", "ab|"), ("||a|b", "|ab"), ("a|||b", "a|b"), ("a||b", "a|b"), ("a|b|", "ab")]
)
def test_cbt_bar_can_be_a_candidate(read, samples, cell, names):
    [example] = read("dev.txt", samples["cbt.txt"].replace("Bo|Zoë", cell))
    assert [candidate.name for candidate in example.candidates] == list(names)


def test_csv_and_json_lines_agree(read, samples):
    [example] = read("q.csv", samples["native.csv"])
    assert [example] == read("q.jsonl", samples["native.jsonl"])
    assert (example.id, example.answers, example.candidates) == (
        "7",
        ("Zoë",),
        (Candidate("Zoë"), Candidate("José")),
    )


@pytest.mark.parametrize(
    ("name", "answer", "without"),
    [
        ("deepmind.question", "\n@entity1\n", "\n"),
        ("chen.txt", "\n@entity1\n", "\n"),
        ("chen.txt", "\n@entity1\n", "\n\n"),
        ("cbt.txt", "\tZoë\t", "\t\t"),
        ("native.csv", ",Zoë,", ",,"),
        ("native.jsonl", '["Zoë"]', "null"),
    ],
)
def test_answers_are_optional(read, samples, name, answer, without):
    [full], [bare] = read(name, samples[name]), read(name, samples[name].replace(answer, without))
    assert bare.answers == ()
    assert (bare.id, bare.passage, bare.question, bare.candidates) == (
        full.id,
        full.passage,
        full.question,
        full.candidates,
    )


@pytest.mark.parametrize("name", ["deepmind.question", "chen.txt", "cbt.txt", "native.csv", "native.jsonl"])
def test_content_alone_shows_the_format(read, samples, name):
    assert read(name.partition(".")[0], samples[name]) == read(name, samples[name])


def test_format_overrides_the_name(read, samples):
    assert read("q.csv", samples["chen.txt"], format="chen") == read("q.txt", samples["chen.txt"])
    with pytest.raises(InputError, match=r"'xml' is not a question format.*jsonl"):
        read("q.txt", samples["chen.txt"], format="xml")


@pytest.mark.parametrize(
    ("name", "bad", "cause"),
    [
        ("native.jsonl", '{"passage": "Ada\n', "not valid JSON"),
        ("native.jsonl", "[1]\n", "must be an object"),
        ("native.jsonl", '{"passage": "Ada met Bo."}\n', "'question' is missing"),
        ("native.jsonl", json_line(passage="half an emoji \ud83d"), "broken"),
        ("native.jsonl", json_line(candidates=[{"name": "Bo", "mentions": [[8, 99]]}]), "mention of 'Bo'"),
        pytest.param("native.jsonl", "[" * 100_000 + "\n", "nested too deeply", id="nesting"),
        ("chen.txt", "@placeholder left\n@entity1\n\n", "no passage"),
        ("chen.txt", "nobody left\n@entity1\n@entity1 left .\n\n", "no @placeholder"),
        ("cbt.txt", "1 Bo left .\n2 Bo came back .\n\n", "stops after sentence 2"),
        ("cbt.txt", "1 Bo left .\n3 Bo came back .\n\n", "where sentence 2 should"),
    ],
)
def test_bad_record_stops_the_run_or_is_skipped(read, samples, name, bad, cause):
    text, line = samples[name] + bad + samples[name], samples[name].count("\n") + 1
    with pytest.raises(InputError, match=f"{name}, line {line}: .*{cause}") as stopped:
        read(name, text)
    errors = []
    assert len(read(name, text, on_bad=errors.append)) == 2
    assert list(map(str, errors)) == [str(stopped.value)]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("Ada, it seems, met Bo.,Who?", "4 cells for 2 columns"),
        ('"Ada" met Bo.,Who?', "not valid CSV"),
        (",Who?", "empty"),
    ],
)
def test_bad_csv_row_is_placed_by_its_first_line(read, row, cause):
    errors = []
    text = f'passage,question\n"Two\nlines.",First?\n{row}\nBo left.,Last?\n'
    assert [example.question for example in read("q.csv", text, on_bad=errors.append)] == ["First?", "Last?"]
    [error] = map(str, errors)
    assert "line 4" in error and cause in error


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("q.csv", "body,question\na,b\n", "no header names 'passage' and 'question'"),
        ("q.csv", "passage,question,question\na,b,c\n", "'question' twice"),
        ("q.csv", 'passage,question,candidates\na,b,"Ada, Bo"\n', "must be a list"),
        ("q.json", '[\n{"passage": "a", "question": "b"},\n]', "line 3: this is not valid JSON"),
        ("q.question", "", "stops before its question"),
        (
            "q.question",
            "http://example.org\n\na b\n\n@placeholder\n\na\n\nb\n",
            "not an entry of the entity map",
        ),
        ("q.txt", "Just some prose.\n", "no known question format"),
        ("q.jsonl", "\n", "no question was found"),
        ("q.jsonl", bytes(range(256)), "not text"),
        ("q.xlsx", b"PK\x03\x04\0\0", "not text"),
    ],
)
def test_unusable_file_is_named_with_the_cause(read, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read(name, content)


def test_repeated_ids_are_told_apart(read):
    text = "".join(json_line(id=id) for id in ["a", "a", "a#2", "a"])
    assert [example.id for example in read("q.jsonl", text)] == ["a", "a#2", "a#2#2", "a#3"]


def test_limit_stops_before_the_next_record(read):
    assert len(read("q.jsonl", json_line() * 2 + "broken\n", limit=2)) == 2


def test_neighbours_share_only_what_is_equal(read):
    first, second, third = read("q.jsonl", json_line(candidates=["Ada"]) * 2 + json_line(candidates=["Bo"]))
    assert first.passage is second.passage and first.candidates[0] is second.candidates[0]
    assert third.candidates == (Candidate("Bo"),)


@pytest.mark.parametrize("name", ["q.jsonl", "q.question"])
def test_record_length_is_limited(read, monkeypatch, name):
    monkeypatch.setattr("entityrank._runtime.limits.MOST_RECORD_CHARACTERS", 100)
    with pytest.raises(InputError, match="line 1: the record is over the limit of 100 characters"):
        read(name, json_line(passage="long " * 50))
