import json
from importlib.resources import files
from pathlib import Path

import pytest

from entityrank import Document, EntityRanker, InputError, ask
from entityrank.data.formats.structured import StructuredDocument
from entityrank.data.io import read_searched
from entityrank.documents.blocks import NOTICE, Block

ARTICLE = files("entityrank") / "sample" / "article.txt"


@pytest.mark.parametrize(
    ("question", "model", "answer"),
    [
        ("___ agreed to buy the airline", "news", "Harlow Group"),
        ("Skerry Air was founded in ___", "news", "1987"),
        ("the airline is being bought for ___", "news", "$42 million"),
        ("Who founded Skerry Air?", "wh", "Moira Tennant"),
        ("Where was the deal signed?", "wh", "Aberdeen"),
    ],
)
def test_the_form_of_the_question_picks_the_model(question, model, answer):
    answers = ask(question, ARTICLE)
    assert (answers.model, answers.answer) == (model, answer)
    assert ARTICLE.read_text()[answers.best.start : answers.best.end] in answers.evidence


@pytest.mark.parametrize(
    ("deed", "answer", "place"),
    [
        ("will send the budget", "Priya Nair", "minutes.md, line 3"),
        ("painted the bridge", "Ines Duarte", "page.html"),
        ("counted the sheep", "Bob Roe", "staff.csv, line 3"),
        ("renewed the certificate", "Mara Quill", "log.jsonl, id 17"),
        ("discovered the orchid", "Edith Marlowe", "survey.pdf, page 2"),
    ],
)
@pytest.mark.parametrize("form", ["___ {}", "Who {}?"])
def test_each_kind_of_document_is_searched_and_cited(reports, form, deed, answer, place):
    best = ask(form.format(deed), reports).ranking[0]
    assert (best.candidate, best.place) == (answer, f"{reports}/{place}")
    assert deed in best.evidence


def test_evidence_adds_up_across_documents():
    texts = {"a": "Ann Lee sold the mill.", "b": "Bob Roe sold the mill.", "c": "Bob Roe sold the mill."}
    documents = [Document(*each) for each in texts.items()]
    best = ask("___ sold the mill", documents, model="news").ranking[0]
    assert (best.candidate, best.files) == ("Bob Roe", ("b", "c"))
    assert ask("___ sold the mill", documents).status == "unsure"  # the documents disagree


def test_a_pronoun_is_no_answer():
    answers = ask(
        "who is driving to bristol?", text="is anyone driving to bristol? sarah is.", min_probability=0
    )
    assert "anyone" not in [each.candidate for each in answers.ranking]


def test_lower_case_text():
    text = "david miller sold the mill in london. sarah jones bought a ship from him."
    assert ask("___ bought a ship", text=text).answer == "sarah jones"


@pytest.mark.parametrize("question", ["___ won the chess final in Oslo", "Who won the chess final in Oslo?"])
def test_a_text_without_the_answer_gives_none(cli, question):
    assert ask(question, ARTICLE).answer is None
    assert "Not stated" in cli("ask", question, ARTICLE).out
    assert ask(question, ARTICLE, min_probability=0).answer is not None


def test_json_and_html(cli, tmp_path):
    (tmp_path / "a.txt").write_text("Ann Lee sold the <script>alert(1)</script> mill. Bob Roe left.")
    record = json.loads(
        cli("ask", "___ sold the mill", tmp_path / "a.txt", "--json", "--html", tmp_path / "a.html").out
    )
    assert record["answer"] == record["ranking"][0]["candidate"] == "Ann Lee"
    assert "<script>" in record["evidence"]
    assert "&lt;" in (page := (tmp_path / "a.html").read_text()) and "<script" not in page


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((ARTICLE, "Who bought it?"), "give the question first"),
        (("___ met ___", ARTICLE), "several blanks"),
        (("___", ARTICLE), "has no words"),
        (("Who?", ARTICLE, "--html", ARTICLE), "is also an input"),
    ],
)
def test_slips_are_named(cli, arguments, message):
    assert message in cli("ask", *arguments, status=2).err


def test_no_documents():
    with pytest.raises(InputError, match="no text to search"):
        ask("Who left?")


def test_calibrate_teaches_a_model_to_abstain(cli, chen, tmp_path, news_dev):
    cli("calibrate", chen.model, chen.train, "--limit", 60, "-o", tmp_path / "wary.model")
    assert EntityRanker.load(tmp_path / "wary.model").rank(news_dev) == EntityRanker.load(chen.model).rank(
        news_dev
    )
    text = "Ann Lee sold the mill. Bob Roe bought a ship."
    held, lacking = (
        ask(q, text=text, model=tmp_path / "wary.model") for q in ("___ bought a ship", "___ won the final")
    )
    assert held.no_answer_probability < lacking.no_answer_probability
    assert ask("___ won the final", text=text, model=chen.model).no_answer_probability is None


def test_unread_pages_are_named_in_every_output(cli, tmp_path, monkeypatch):
    def read(*given):
        for place, document in read_searched(*given):
            scans = [Block("only pictures", NOTICE, page=page) for page in (2, 3, 4) if "lease" in place]
            yield place, StructuredDocument(document.id, document.text, notices=tuple(scans))

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("entityrank.qa.index.indexer.read_searched", read)
    Path("lease.txt").write_text("Ann Lee signed the lease.")
    Path("ship.txt").write_text("Bob Roe bought a ship.")
    said = "lease.txt: pages 2-4: only pictures"
    assert said in cli("index", "lease.txt", "ship.txt", "-o", "index").err
    assert said in cli("index", "--update", "index").err
    for question, is_beside in (("___ signed the lease", True), ("___ bought a ship", False)):
        command = ("ask", question, "index", "--model", "frequency")
        shown, reply = cli(*command, "--html", "page.html").out, json.loads(cli(*command, "--json").out)
        assert all(each.count(said) == 1 for each in (shown, Path("page.html").read_text()))
        assert (f"Not read: {said}" in shown) == is_beside
        assert reply["unreadable"] == [
            {"file": "lease.txt", "reason": "pages 2-4: only pictures", "pages": [2, 3, 4]}
        ]
        assert reply["ranking"][0]["unreadable"] == reply["unreadable"] * is_beside
    assert [each.pages for each in ask("Which zebra?", "index").unreadable] == [(2, 3, 4)]
