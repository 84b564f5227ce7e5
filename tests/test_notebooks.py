"""The notebooks run on the shipped sample, and their saved outputs are clean."""

import ast
import re
import runpy
from pathlib import Path

import pytest

import entityrank

pytestmark = pytest.mark.slow

nbformat = pytest.importorskip("nbformat")
pytest.importorskip("nbclient")

FOLDER = Path(__file__).parents[1] / "notebooks"
REGENERATE = runpy.run_path(str(FOLDER / "regenerate.py"))
NOTEBOOKS = sorted(FOLDER.glob("*.ipynb"))
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def outputs(notebook):
    return [output for cell in code_cells(notebook) for output in cell.outputs]


def shown_text(notebook):
    parts = (output.get("data") or {"text": output.text} for output in outputs(notebook))
    return "\n".join(text for part in parts for kind, text in part.items() if kind.startswith("text"))


def assert_plots_without_warnings(notebook):
    assert any("image/png" in output.get("data", {}) for output in outputs(notebook))
    assert [o for o in outputs(notebook) if o.output_type == "error" or o.get("name") == "stderr"] == []


@each_notebook
def test_it_runs_on_the_sample(path, monkeypatch):
    import matplotlib.font_manager  # noqa: F401  # builds the font cache, which a kernel would announce

    monkeypatch.delenv("ENTITYRANK_DATA", raising=False)
    notebook = REGENERATE["executed"](path)
    assert shown_text(notebook).startswith("The shipped sample")
    assert_plots_without_warnings(notebook)


def test_the_ablation_runs_on_a_users_files(news_train, news_dev, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("matplotlib.pyplot.show", lambda: None)
    entityrank.write_examples(news_train, "train.jsonl")
    entityrank.write_examples(news_dev, "dev.jsonl")
    first, *rest = code_cells(nbformat.read(FOLDER / "ablation.ipynb", 4))
    edits = 'TRAIN, DEV, FEATURES, SEEDS = "train.jsonl", "dev.jsonl", ["ngram", "frequency"], 2'
    exec("\n".join([first.source, edits, *(cell.source for cell in rest)]), {})
    assert "Means of 2 seed" in Path("results/ablation.tex").read_text()
    assert Path("results/ablation.pdf").read_bytes().startswith(b"%PDF")


@each_notebook
def test_the_saved_run_is_whole_and_on_real_data(path):
    notebook = nbformat.read(path, 4)
    counts = [cell.execution_count for cell in code_cells(notebook)]
    assert counts == list(range(1, len(counts) + 1))
    assert shown_text(notebook).startswith(("CNN", "Receipts"))
    assert_plots_without_warnings(notebook)
    # Nearly every CNN sentence holds a marker.
    assert not re.search(r"@entity\d|/(tmp|home|root|Users)/", shown_text(notebook))


@each_notebook
def test_the_saved_outputs_are_those_that_its_code_made(path):
    notebook = nbformat.read(path, 4)
    assert notebook.metadata.get("seal") == REGENERATE["seal_of"](notebook), "run `make notebooks`"
    code_cells(notebook)[-1].source += "\n1"
    assert notebook.metadata["seal"] != REGENERATE["seal_of"](notebook)


def printed_percentages(notebook):
    printed = "".join(output.get("text", "") for output in outputs(notebook))
    return [float(each) for each in re.findall(r"([-+]?[\d.]+)%", printed)]


@pytest.mark.parametrize("name", ["own_template", "error_analysis"])
def test_the_library_still_gives_the_saved_figures(name, data_folder):
    """Another processor may grow slightly different trees."""
    saved = printed_percentages(nbformat.read(path := FOLDER / f"{name}.ipynb", 4))
    assert saved and printed_percentages(REGENERATE["executed"](path)) == pytest.approx(saved, abs=2)


@each_notebook
def test_it_imports_only_the_public_api(path):
    source = "\n".join(cell.source for cell in code_cells(nbformat.read(path, 4)))
    nodes = list(ast.walk(ast.parse(source)))
    imports = [n for n in nodes if isinstance(n, ast.ImportFrom) and n.module.startswith("entityrank")]
    assert {node.module for node in imports} == {"entityrank"}
    assert {alias.name for node in imports for alias in node.names} <= set(entityrank.__all__)
    assert [n.attr for n in nodes if isinstance(n, ast.Attribute) and n.attr.startswith("_")] == []


def test_real_questions_load_when_the_data_is_there(data_folder):
    train, dev = runpy.run_path(str(FOLDER / "questions.py"))["load_questions"](training=20)
    assert (len(train), len(dev)) == (20, 719)
