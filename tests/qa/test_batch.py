import csv
import json
import shutil
from email.message import EmailMessage
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from entityrank import Document, InputError, ask, batch, build_index
from entityrank.qa.batch_result import Batch
from entityrank.qa.fill.question_lists import read_question_list
from entityrank.qa.index import indexer
from entityrank.qa.tally import Marked, tally

WHO, RENT = "Who signed the lease?", "How much is the rent, in all?"


@pytest.fixture
def leases(tmp_path):
    folder = tmp_path / "leases"
    (folder / "old").mkdir(parents=True)
    (folder / "a.txt").write_text("Ann Lee signed the lease in May. The rent is $900 in all.")
    (folder / "b.pdf").write_bytes(b"%PDF-1.4 cut short")
    (folder / "c.txt").write_text("")
    (folder / "old" / "a.txt").write_text("Bob Roe signed the lease in June.")
    return folder


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_rows_are_what_ask_gives_for_each_file_and_for_all(leases, monkeypatch):
    read, reading = [], indexer.read_searched
    monkeypatch.setattr(
        indexer, "read_searched", lambda path, *rest: read.append(path) or reading(path, *rest)
    )
    files = [leases / "old" / "a.txt", leases / "a.txt", None]
    rows = batch([{"question": WHO, "file": file} for file in files], leases).answers
    assert len(read) == len(set(read)) == 4
    assert [row["answer"] for row in rows[:2]] == ["Bob Roe", "Ann Lee"]
    for row, file in zip(rows, files, strict=True):
        alone = ask(WHO, file or leases)
        assert all(
            row[name] == getattr(alone, name) for name in ("answer", "probability", "evidence", "file")
        )
        assert row["place"] == "line 1"


def test_a_file_that_gives_no_answer_says_why_in_its_row(leases):
    shutil.copytree(leases / "old", leases / "new")
    names = ["OLD\\a.txt", "a.txt", "b.pdf", "c.txt", "d.txt"]
    old, *others = batch([{"question": WHO, "file": name} for name in names], leases).answers
    assert old["answer"] == "Bob Roe"
    for row, reason in zip(others, ("may mean", "PDF", "no text", "not among"), strict=True):
        assert row["answer"] is None
        assert reason in row["note"]


def test_each_file_writes_what_fill_does_with_no_filled_rows(cli, leases, tmp_path):
    (tmp_path / "q.txt").write_text(f"{WHO}\n\n{RENT}\n")
    (tmp_path / "t.csv").write_text(f'file,{WHO},"{RENT}"\n')
    for name in ("out.csv", "out.xlsx", "out.jsonl"):
        cli("batch", tmp_path / "q.txt", leases, "--each-file", "-o", tmp_path / name)
    rows = table(tmp_path / "out.csv")
    assert [
        (row["file"].removeprefix(f"{leases}/"), row[f"{WHO} (guess)"], bool(row["note"])) for row in rows
    ] == [
        ("a.txt", "Ann Lee", False),
        ("b.pdf", "", True),
        ("c.txt", "", True),
        ("old/a.txt", "Bob Roe", False),
    ]
    assert (rows[0][f"{RENT} (guess)"], rows[0][f"{RENT} (evidence)"]) == ("$900", "The rent is $900 in all.")
    assert list(pd.read_json(tmp_path / "out.jsonl", lines=True).field) == [WHO, RENT] * 4
    cli("fill", tmp_path / "t.csv", leases, "-o", tmp_path / "filled.xlsx")
    sheets, filled = (pd.read_excel(tmp_path / name, None) for name in ("out.xlsx", "filled.xlsx"))
    assert list(sheets["Answers"]) == ["file", WHO, RENT, "checked", "check next", "note"]
    assert all(sheets[name].equals(filled[name]) for name in ("Answers", "Evidence"))


@pytest.mark.parametrize("name", ["out.xlsx", "out.csv", "out.jsonl"])
def test_each_file_runs_twice_beside_its_documents_and_replaces_none_of_them(cli, leases, monkeypatch, name):
    monkeypatch.chdir(leases / "old")
    Path("q.txt").write_text(WHO)
    for _ in range(2):
        record = json.loads(cli("batch", "q.txt", ".", "--each-file", "-o", name, "--json").out)
        assert [row["file"] for row in record["answers"]] == ["a.txt"]
    Path("rents.csv").write_text("flat,rent\n1,900\n")
    assert "also an input" in cli("batch", "q.txt", ".", "--each-file", "-o", "rents.csv", status=2).err


@pytest.mark.parametrize("ending", [".csv", ".xlsx"])
def test_its_own_answers_are_not_taken_for_expected_ones(cli, leases, tmp_path, ending):
    path = tmp_path / f"out{ending}"
    questions = [
        {"question": each, "file": "leases/a.txt"} for each in (WHO, RENT, "When was the lease signed?")
    ]
    batch([*questions, {"question": WHO, "file": "old/a.txt", "answers": "Cy"}], leases, output=path)
    assert [each.answers for each in read_question_list(path)] == [None, None, None, ("Cy",)]
    frame = pd.read_csv(path) if ending == ".csv" else pd.read_excel(path)
    frame.loc[0, "answer"], frame.loc[1, "answer"] = "Ann", None
    (frame[::-1].to_csv if ending == ".csv" else frame[::-1].to_excel)(path, index=False)
    assert [each.answers for each in read_question_list(path)] == [("Cy",), None, (), ("Ann",)]
    assert json.loads(cli("batch", path, leases, "--json").out)["scored"] == 3


def test_only_corrections_count_in_a_workbook_of_the_first_release(tmp_path):
    guesses = {"a.txt": "Ann Lee", "b.txt": "May"}
    evidence = [
        {"question": WHO, "answer": guess, "probability": 0.5, "evidence": guess, "file": file}
        for file, guess in guesses.items()
    ]
    with pd.ExcelWriter(path := tmp_path / "old.xlsx") as book:
        answers = pd.DataFrame({"file": list(guesses), WHO: ["Ann Lee", "Bob Roe"], "note": None})
        answers.to_excel(book, sheet_name="Answers", index=False)
        pd.DataFrame(evidence).to_excel(book, sheet_name="Evidence", index=False)
    assert [each[:3] for each in read_question_list(path)] == [
        (WHO, "a.txt", None),
        (WHO, "b.txt", ("Bob Roe",)),
    ]


def test_an_amount_of_another_size_or_a_part_of_a_list_is_wrong(cli, tmp_path):
    (tmp_path / "a.txt").write_text("Ann Lee signed the lease. The rent is $5 million in all.")
    rows = [
        (RENT, "$5", False),
        (RENT, "$5 million", False),
        (WHO, "Ann Lee|Bo", True),
        (WHO, "Ann Lee|Bo", False),
    ]
    pd.DataFrame(rows, columns=["question", "answers", "is_list"]).to_csv(tmp_path / "q.csv", index=False)
    record = json.loads(cli("batch", tmp_path / "q.csv", tmp_path / "a.txt", "--json").out)
    assert [row["verdict"] for row in record["answers"]] == ["wrong", "right", "wrong", "right"]


@pytest.mark.parametrize("mode", [(), ("--each-file",)])
def test_what_was_not_read_is_named_beside_the_answer(cli, tmp_path, mode):
    mail = EmailMessage()
    mail["Subject"] = "Lease"
    mail.set_content("Ann Lee signed the lease.")
    mail.add_attachment(b"%PDF-1.4 cut short", "application", "pdf", filename="annex.pdf")
    (tmp_path / "a.eml").write_bytes(mail.as_bytes())
    (tmp_path / "q.txt").write_text(WHO)
    finished = cli("batch", tmp_path / "q.txt", tmp_path / "a.eml", *mode, "-o", tmp_path / "out.xlsx")
    (row,) = pd.read_excel(tmp_path / "out.xlsx").to_dict("records")
    assert "Ann Lee" in row.get("answer", row.get(WHO))
    assert row["note"].startswith("Not read: attachment annex.pdf") and "annex.pdf" in finished.out


def test_expected_answers_are_scored(cli, leases, tmp_path):
    (tmp_path / "q.csv").write_text(
        f"id;Question;File;Answers\n1;{WHO};leases/a.txt;Lee|Ann Lee\n2;{WHO};old/a.txt;Cy\n"
        f"3;{WHO};b.pdf;Di\n4;{WHO};c.txt;[]\n5;{WHO};old/a.txt;\n"
    )
    finished = cli("batch", tmp_path / "q.csv", leases, "--json")
    record = json.loads(finished.out)
    assert [row.get("verdict") for row in record["answers"]] == ["right", "wrong", "refused", "refused", None]
    assert [row["id"] for row in record["answers"]] == list("12345")
    assert [record[name] for name in ("scored", "right", "wrong", "refused")] == [4, 0.25, 0.25, 0.5]
    assert (record["answerable"]["scored"], record["unanswerable"]["refused"]) == (3, 1)
    assert "1 question(s) have no `answers`" in finished.err
    assert "Precision against coverage" in cli("batch", tmp_path / "q.csv", leases).out


def test_precision_against_coverage():
    marked = [
        Marked(p, right, True, "")
        for p, right in ((0.95, True), (0.6, False), (0.25, True), (float("nan"), False))
    ]
    points = {
        each["min_probability"]: (each["coverage"], each["precision"])
        for each in tally(marked, 0.25)["thresholds"]
    }
    assert [points[each] for each in (0, 0.25, 0.5, 0.9)] == [
        (0.75, 2 / 3),
        (0.75, 2 / 3),
        (0.5, 0.5),
        (0.25, 1),
    ]


def test_cells_stay_text(tmp_path):
    texts = ["=1+1", "-5%", "@SUM(A1)", "-1+1", "#N/A", "007", "bell\x07"]
    result = Batch(
        tuple(
            {"question": "Who?", "answer": text, "status": "sure", "guess": None, "probability": 1}
            for text in texts
        ),
        None,
        False,
        0,
        (),
    )
    result.save(tmp_path / "out.csv")
    assert [row["answer"] for row in table(tmp_path / "out.csv")][:4] == [
        "'=1+1",
        "-5%",
        "'@SUM(A1)",
        "'-1+1",
    ]
    result.save(tmp_path / "out.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active["B"][1:]
    assert [(cell.value, cell.data_type) for cell in cells] == [
        (text.replace("\x07", " "), "s") for text in texts
    ]


def test_every_form_of_table_gives_the_same_questions(tmp_path):
    frame = pd.DataFrame(
        {"question": [WHO, RENT], "file": ["a.txt", None], "answers": ["Ann Lee|Lee", "900"]}
    )
    frame.to_csv(tmp_path / "q.csv", index=False)
    frame.to_csv(tmp_path / "q.txt", index=False, sep="\t", encoding="utf-16")
    frame.to_json(tmp_path / "q.jsonl", orient="records", lines=True)
    frame.to_parquet(tmp_path / "q.parquet")
    frame.assign(answers=["Ann Lee|Lee", 900]).to_excel(tmp_path / "q.xlsx", index=False, startrow=2)
    expected = [(WHO, "a.txt", ("Ann Lee", "Lee"), {}), (RENT, "", ("900",), {})]
    for source in (frame, *tmp_path.iterdir()):
        assert read_question_list(source) == expected


@pytest.mark.parametrize(
    ("name", "text", "output", "message"),
    [
        ("q.txt", "Who?\n???\n", "out.csv", "line 2.*no words"),
        ("q.txt", "\n", "out.csv", "no questions"),
        ("q.csv", "Who?\nWhen?\n", "out.csv", "no header names 'question'"),
        ("q.xlsx", "Who?", "out.csv", "workbook cannot be read"),
        ("q.csv", "question\nWho?\n", "q.csv", "also an input"),
        ("q.txt", "Who?", "out.txt", "must end in"),
    ],
)
def test_bad_input_is_explained_and_loses_nothing(leases, tmp_path, name, text, output, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        batch(tmp_path / name, leases, output=tmp_path / output)
    assert (tmp_path / name).read_text() == text


@pytest.mark.slow
def test_two_jobs_on_a_saved_index_give_the_same_rows(tmp_path):
    documents = [Document(name, f"{name} Lee signed the lease.") for name in ("Ann", "Bob")]
    build_index(documents, output=tmp_path / "index")
    assert batch([WHO], tmp_path / "index", each_file=True, jobs=2) == batch([WHO], documents, each_file=True)
