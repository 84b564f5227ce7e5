"""Reports as LaTeX, Markdown, CSV and data frames."""

import io
import json
import shutil
import subprocess
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt

from entityrank import EntityRanker, InputError, ablate, audit, compare, explain

pandas = pytest.importorskip("pandas")

NAME = r"=[a]_b_ *c* | 50% & $x$ #1 {\input} ~^ <b> `d` --e &amp;"


@pytest.fixture(scope="module")
def results(news):
    questions = [replace(e, extra={"part": [NAME, "*"][n % 2]}) for n, e in enumerate(news.dev)]
    return {
        "ablation": ablate(news.table, valid=news.dev, ranker=EntityRanker(learner="linear"), seeds=1),
        "audit": audit(questions, models={NAME: news.ranker}, by="part"),
        "comparison": compare({NAME: news.ranker, "[b]": "frequency"}, questions, by="part"),
        "explanation": explain(news.ranker, news.dev[0]),
    }


def test_csv_is_the_frame_with_no_formula(results):
    for result in results.values():
        frame, read = result.to_frame(), pandas.read_csv(io.StringIO(result.to_table("csv")))
        assert list(read) == list(frame) and NAME not in read.to_numpy()
        numbers = frame.select_dtypes("number")
        assert numbers.size and pandas.testing.assert_frame_equal(read[list(numbers)], numbers) is None
    assert f"'{NAME}" in results["comparison"].to_table("csv")


def test_a_frame_holds_the_figures(results):
    worth, row = results["ablation"].templates[4], results["ablation"].to_frame().iloc[4]
    assert (row["name"], row.change, row.change_low, row.change_high) == (
        worth.name,
        worth.change,
        *worth.change_interval,
    )
    models = results["comparison"].to_frame().set_index(["slice", "name"])
    assert models.accuracy["all", NAME] == results["comparison"].models[0].accuracy
    assert models.questions["*", NAME] + models.questions[NAME, NAME] == models.questions["all", NAME]
    shares = results["audit"].to_frame().set_index(["table", "part", "name"])
    assert shares["count"]["scores", "all", NAME] == sum(
        each.right[NAME] for each in results["audit"].findings
    )


def test_markdown_renders_a_name_as_it_is(results):
    tokens = MarkdownIt("commonmark").enable("table").parse(results["comparison"].to_table("markdown"))
    inlines = [token.children for token in tokens if token.type == "inline"]
    assert {child.type for children in inlines for child in children} == {"text"}
    assert [token.type for token in tokens].count("table_open") == 5
    assert NAME in ["".join(child.content for child in children) for children in inlines]


def test_latex_is_escaped(results):
    text = results["comparison"].to_table("latex")
    assert r"={[}a]\_b\_ {*}c{*} \textbar{} 50\% \& \$x\$ \#1 \{\textbackslash{}input\}" in text
    assert "$-$" in text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex and booktabs")
def test_latex_compiles(results, tmp_path):
    tables = "\\clearpage\n".join(each.to_table("latex") for each in results.values())
    paper = rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{tables}\end{{document}}"
    (tmp_path / "paper.tex").write_text(paper)
    run = subprocess.run(["pdflatex", "-interaction=nonstopmode", "paper"], cwd=tmp_path, capture_output=True)
    assert run.returncode == 0, run.stdout


def test_another_format_is_refused(results):
    with pytest.raises(InputError, match="latex, markdown or csv"):
        results["audit"].to_table("excel")


def test_a_row_wraps_only_on_a_terminal(results, monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    assert any(line.startswith(NAME) and "%" in line for line in str(results["audit"]).splitlines())
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    assert max(map(len, str(results["audit"]).splitlines())) <= 40


@pytest.mark.parametrize("command", ["explain", "compare", "audit"])
def test_the_commands(news, cli, command):
    start = {"compare": ["frequency", "--on"], "audit": []}.get(command, ["frequency"])
    arguments = (command, *start, news.dev_file, "--table")
    assert r"\begin{tabular}" in cli(*arguments, "latex").out
    assert len(pandas.read_csv(io.StringIO(cli(*arguments, "csv").out)))
    assert json.loads(cli(*arguments, "markdown", "--json").out)
