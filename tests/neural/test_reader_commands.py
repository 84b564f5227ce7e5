import json
import sys
import zipfile

import pytest

from entityrank import write_examples

pytestmark = pytest.mark.slow

HIDING = """
import sys
from importlib.machinery import PathFinder
find_spec, hidden = PathFinder.find_spec, sys.argv[1].split(",")
PathFinder.find_spec = lambda name, *rest: None if name in hidden else find_spec(name, *rest)
from entityrank.cli import main
main(sys.argv[2:])
"""


@pytest.fixture
def files(deeds, trained, tmp_path):
    write_examples(deeds(60), tmp_path / "questions.jsonl")
    trained.save(tmp_path / "reader.model")
    return tmp_path / "questions.jsonl", tmp_path / "reader.model"


def test_training_needs_no_spacy_lightgbm_or_numba(spawn, cli, files):
    questions, model = files
    options = ("--reader", "cas", "--set", "epochs=2", "--set", "cell=gru", "--set", "merge=max")
    process = spawn(
        "-c", HIDING, "spacy,lightgbm,numba,sklearn", "neural", "train", questions, "-o", model, *options
    )
    assert "Wrote" in process.communicate()[1]
    assert "weights.safetensors" in zipfile.ZipFile(model).namelist()
    assert [json.loads(line)["questions"] for line in cli("neural", "curve", model).out.splitlines()] == [
        60,
        120,
    ]


def test_a_reader_is_a_model_like_any_other(cli, files):
    questions, model = files
    accuracy = json.loads(cli("evaluate", model, questions, "--json").out)["accuracy"]
    compared = json.loads(cli("compare", "frequency", model, "--on", questions, "--json").out)["models"]
    assert compared[1]["accuracy"] == accuracy > compared[0]["accuracy"]
    assert len(cli("predict", model, questions).out.splitlines()) == 60
    assert "has no templates" in cli("explain", model, questions).out


def test_without_torch_the_extra_is_named_and_the_rest_works(spawn, cli, files, tmp_path, monkeypatch):
    questions, model = files
    assert (
        '"accuracy"'
        in spawn("-c", HIDING, "torch", "evaluate", "cnn-fast", questions, "--json").communicate()[0]
    )
    monkeypatch.setitem(sys.modules, "safetensors", None)
    for command in (
        ("neural", "train", questions, "-o", tmp_path / "new.model"),
        ("evaluate", model, questions),
        ("compare", "cnn-fast", "cnn-stanford-ar", "--on", questions),
    ):
        assert "entityrank[neural]" in cli(*command, status=2).err


def test_a_cut_file_is_reported(cli, files):
    questions, model = files
    model.write_bytes(model.read_bytes()[:2000])
    assert "damaged or cut short" in cli("evaluate", model, questions, status=2).err


@pytest.mark.parametrize("order", ["torch, lightgbm", "lightgbm, torch"])
def test_torch_and_lightgbm_share_a_process(spawn, files, order):
    script = f"""
import sys, {order}, entityrank as e
questions = list(e.read_examples(sys.argv[1]))
reader = e.NeuralReader(reader="as", settings={{"epochs": 1}}).fit(questions)
ranker = e.EntityRanker(features=["ngram"], n_jobs=1, lightgbm_params={{"num_threads": 2}}).fit(questions)
print(e.Ensemble([ranker, reader]).fit(questions).score(questions))
"""
    out, err = spawn("-c", script, files[0]).communicate()
    assert out == "1.0\n", err
