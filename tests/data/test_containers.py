"""The same questions, from every kind of file that pandas and Hugging Face's `datasets` write."""

import gzip
import json

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from entityrank import Example, InputError, read_documents, read_examples, write_examples
from entityrank.data.records import as_examples

TEXT = "Ann Lee sold O'Neil's \"mill\"."
ROWS = [
    {"id": "a", "context": TEXT, "question": "Who?", "level": "easy"}
    | {"answers": {"text": ["Ann Lee", "O'Neil"], "answer_start": [0, 13]}, "choices": ["Ann Lee", "O'Neil"]},
    {"id": "b", "context": TEXT, "question": "Who sank it?", "level": "hard"}
    | {"answers": {"text": [], "answer_start": []}, "choices": ["Bo", "Cy"]},
]
EXPECTED = [
    Example(TEXT, "Who?", "a", answers=("Ann Lee", "O'Neil"), candidates=("Ann Lee", "O'Neil")),
    Example(TEXT, "Who sank it?", "b", candidates=("Bo", "Cy"), unanswerable=True),
]
TABLE = pa.Table.from_pylist(ROWS)
FRAME = TABLE.to_pandas()  # with NumPy's arrays in its cells


def write_stream(path):
    with pa.ipc.new_stream(path, TABLE.schema) as stream:
        stream.write_table(TABLE)


WRITERS = {
    "q.parquet": lambda path: pq.write_table(TABLE, path),
    "q.parquet.gz": lambda path: path.write_bytes(gzip.compress(FRAME.to_parquet())),
    "q.feather": FRAME.to_feather,
    "q.arrow": write_stream,
    "arrays.csv": FRAME.to_csv,
    "lists.csv": pd.DataFrame(ROWS).to_csv,
    "indented.json": lambda path: path.write_text(json.dumps(ROWS, indent=1)),
    "data.json": lambda path: path.write_text(json.dumps({"version": 1, "data": ROWS})),
    "lines.json": lambda path: FRAME.to_json(path, orient="records", lines=True),
    **{
        f"{orient}.json": lambda path, orient=orient: FRAME.to_json(path, orient=orient)
        for orient in ("columns", "index", "records", "split")
    },
}


def check(examples):
    examples = list(examples)
    assert examples == EXPECTED
    assert [example.extra for example in examples] == [{"level": "easy"}, {"level": "hard"}]


@pytest.mark.parametrize("name", WRITERS)
def test_every_file_gives_the_same_questions(tmp_path, name, caplog):
    WRITERS[name](tmp_path / name)
    (tmp_path / "dataset_info.json").write_text('{\n "features": {"question": {}}}')
    check(read_examples(tmp_path / name))
    check(read_examples(tmp_path))
    assert not caplog.messages


def test_records_in_memory():
    for source in (ROWS, iter(ROWS), TABLE, FRAME):
        check(read_examples(source))


def test_no_answer_stays_apart_from_an_unknown_one(tmp_path):
    unknown = Example(TEXT, "Why?")
    write_examples([*read_examples(ROWS), unknown], tmp_path / "q.jsonl")
    *known, last = read_examples(tmp_path / "q.jsonl")
    check(known)
    assert last == unknown and not last.unanswerable
    assert [each.unanswerable for each in as_examples(known, [None, "Bo"])] == [True, False]
    assert [each.unanswerable for each in as_examples(known, FRAME["answers"])] == [False, True]
    with pytest.raises(InputError, match="unanswerable but has an answer"):
        Example(TEXT, "Who?", answers=("Bo",), unanswerable=True)


@pytest.mark.parametrize("answer", ["(1,000)", "(10 000)", "{}", '{"a": 1}', "[sic]"])
def test_an_answer_in_brackets_is_text(answer):
    assert as_examples([{"context": TEXT, "question": "What?", "answer": answer}])[0].answers == (answer,)


def test_a_bad_row_is_placed_and_a_cut_file_refused(save):
    content = pd.DataFrame({"context": [TEXT, None], "question": "Who?"}).to_parquet()
    with pytest.raises(InputError, match=r"q\.parquet, row 2: 'passage' is missing"):
        list(read_examples(save("q.parquet", content)))
    with pytest.raises(InputError, match=r"q\.parquet: the file is cut short"):
        list(read_examples(save("q.parquet", content[:-20])))


OWN = {"Body": TEXT, "ask": "Who?", "gold": {"names": ["Ann"]}, "answer": "x", "first": "Ann", "second": "Bo"}


@pytest.mark.parametrize("name", ["q.csv", "q.jsonl"])
@pytest.mark.parametrize(
    "columns",
    [
        "passage=body, question=ask,answers=gold.names,options=first+second",
        {"passage": "Body", "question": "ask", "answers": "gold.names", "candidates": ["first", "second"]},
    ],
)
def test_columns(save, name, columns):
    path = save(name, pd.DataFrame([OWN]).to_csv() if name == "q.csv" else json.dumps(OWN))
    expected = [Example(TEXT, "Who?", answers=("Ann",), candidates=("Ann", "Bo"))]
    assert (
        list(read_examples(path, columns=columns)) == list(read_examples([OWN], columns=columns)) == expected
    )
    with pytest.raises(InputError, match=r"Body.*--columns"):
        list(read_examples(path))


def test_wrong_columns_are_explained():
    with pytest.raises(InputError, match="'body' in --columns must be a field"):
        read_examples([OWN], columns="body=passage")
    with pytest.raises(InputError, match=r"'chioces', but the fields of X\[0\] are: id, context"):
        list(read_examples(ROWS, columns="candidates=chioces"))


def test_every_command_that_reads_questions_takes_columns():
    import typer

    from entityrank.cli.app import app

    commands = typer.main.get_command(app).commands
    readers = [
        "extract",
        "train",
        "evaluate",
        "predict",
        "explain",
        "ablate",
        "compare",
        "audit",
        "calibrate",
        "ensemble",
        "rerank",
    ]
    for command in [*map(commands.get, readers), commands["neural"].commands["train"]]:
        assert "columns" in [parameter.name for parameter in command.params], command.name


def answers(*keys, field="answer", options=("Ann", "Bo", "Cy"), **reading):
    rows = [{"passage": TEXT, "question": "Who?", "options": options, field: key} for key in keys]
    return ["".join(example.answers) for example in read_examples(rows, **reading)]


def test_options_by_letter_or_number(caplog):
    assert answers("b", "(C)") == answers(1, 2.0, 0)[:2] == answers("2", "3") == ["Bo", "Cy"]
    assert answers(0, -1, field="label") == ["Ann", ""]
    assert answers("A", "C", options=["Ann", "", "A"]) == ["Ann", "A"]
    assert answers("B", options={"A": "Ann", "B": "Bo"}) == ["Bo"]
    assert answers("2", field="answerKey", options={"label": ["1", "2"], "text": ["Ann", "Bo"]}) == ["Bo"]
    assert answers("Di", "7") == ["Di", "7"]
    [example] = read_examples([{"passage": TEXT, "question": "Who?", "A": "Ann", "B": "Bo", "answer": "B"}])
    assert (example.answers, len(example.candidates), example.extra) == (("Bo",), 2, {})
    assert not caplog.messages


def test_ambiguous_options_get_a_message():
    with pytest.raises(InputError, match=r"X\[0\]: .* from 0 or from 1.*--columns option_from_0"):
        answers(1, 2)
    assert answers(1, 2, columns="option_from_0=answer") == ["Bo", "Cy"]
    assert answers(1, 2, columns="option_from_1=answer") == ["Ann", "Bo"]
    with pytest.raises(InputError, match="the options' text or their places"):
        answers(1, options=["3", "2", "1"])
    with pytest.raises(InputError, match=r"X\[2\]: the answer must be one of the options, A, B, C, not 'E'"):
        answers("A", "B", "E")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_damaged_line_is_blamed_on_itself(save, encoding):
    damage = "caf\udce9".encode(encoding, "surrogateescape" if encoding == "utf-8" else "surrogatepass")
    path = save("long.txt", ("Zoë sold the old mill.\n" * 70_000).encode(encoding) + damage)
    with pytest.raises(InputError, match="line 70001: the character after 'caf'"):
        list(read_documents(path))
