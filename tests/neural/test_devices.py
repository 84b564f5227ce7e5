"""What a GPU run relies on, as far as a CPU can check it."""

import json
import traceback
from typing import get_args

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from entityrank import Ensemble, NeuralReader, load_scorer, write_examples
from entityrank.cli.neural import Reader
from entityrank.neural.batches import plan_in_order
from entityrank.neural.dataset import Dataset
from entityrank.neural.layers import BiRNN
from entityrank.neural.model import ReaderModel
from entityrank.neural.readers import NETWORKS
from entityrank.neural.settings import PRESETS, READERS, choose_settings
from entityrank.neural.training.checkpoint import Position, TrainingState


class Operations(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.names = set()

    def __torch_dispatch__(self, operation, types, arguments=(), options=None):
        # torch's recurrent layers read the sizes of a packed sequence, which are on the host.
        if not any(each.filename.endswith("rnn.py") for each in traceback.extract_stack(limit=6)):
            self.names.add(operation.overloadpacket.__name__)
        return operation(*arguments, **(options or {}))


def test_every_reader_has_a_network_an_option_and_presets():
    assert tuple(NETWORKS) == get_args(Reader) == READERS
    chosen = {
        (reader, preset): choose_settings(reader, preset, {}) for reader in READERS for preset in PRESETS
    }
    gpu = chosen["stanford-ar", "gpu"]
    assert (gpu.optimizer, gpu.initialisation, gpu.batch_size) == ("adam", "matched", 512)


def test_a_step_waits_for_no_value_and_sets_no_seed(trained, deeds, monkeypatch):
    model = ReaderModel.from_members(trained.model_.members())
    state, dataset = (
        TrainingState(model, Position(""), torch.device("cpu")),
        Dataset.of(deeds(64), model.settings),
    )
    batches = model.batches(dataset).of(plan_in_order(dataset, 32))
    state.step(next(batches))
    for name in "manual_seed", "tensor":
        monkeypatch.setattr(torch, name, None)
    monkeypatch.setattr(BiRNN, "forward", BiRNN.packed)  # as on a GPU
    with Operations() as operations:
        state.step(next(batches))
    assert "index_copy" in operations.names
    assert not operations.names & {"_local_scalar_dense", "nonzero", "masked_select", "_unique2"}


def test_ranking_in_batches_as_on_a_gpu_gives_the_same_scores(trained, deeds):
    examples = deeds(40, seed=4)
    for example, (candidates, scores) in zip(examples, trained.model_.score(examples), strict=True):
        ((alone, expected),) = trained.model_.score([example])
        assert (candidates, scores) == (alone, pytest.approx(expected, abs=1e-4))


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without CUDA")
def test_the_device_reaches_a_reader_inside_an_ensemble(trained, deeds, cli, tmp_path):
    questions, model = tmp_path / "questions.jsonl", tmp_path / "both.model"
    write_examples(deeds(3), questions)
    Ensemble(["frequency", trained]).save(model)
    for command in ("evaluate", model), ("predict", model), ("compare", model, "--on"):
        assert "no cuda device" in cli(*command, questions, "--device", "cuda", status=2).err


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")
def test_ranking_on_cuda_agrees_with_the_cpu(trained, deeds, tmp_path):
    trained.save(tmp_path / "model")
    on_cuda = load_scorer(tmp_path / "model", device="cuda")
    assert on_cuda.model_.device.type == "cuda"
    assert on_cuda.predict_proba(deeds(40)) == pytest.approx(trained.predict_proba(deeds(40)), abs=1e-2)


def test_a_second_run_takes_its_questions_from_the_cache(deeds, cli, tmp_path, empty_cache, monkeypatch):
    questions, model = tmp_path / "questions.jsonl", tmp_path / "reader.model"
    write_examples(deeds(20), questions)

    def train(*options):
        small = ("--set", "epochs=1", "--set", "hidden_size=4", "--set", "embedding_size=4")
        notices = cli("neural", "train", questions, "-o", model, "--preset", "gpu", *small, *options).err
        return "from the cache" in notices, NeuralReader.load(model).rank(deeds(2))

    (was_cached, first), second = train(), train()
    assert (was_cached, second) == (False, (True, first))
    (entry,) = (empty_cache / "questions").iterdir()
    entry.write_bytes(entry.read_bytes()[:-100])
    assert train() == (False, first)
    assert not train("--limit", "10")[0]
    assert not train("--reader", "bidaf")[0]
    write_examples(deeds(20, seed=1), questions)
    monkeypatch.setenv("ENTITYRANK_CACHE_MB", str(1.5 * entry.stat().st_size / 1e6))
    assert [train()[0], train()[0]] == [False, True]
    assert len(list((empty_cache / "questions").iterdir())) == 1


def test_a_budget_of_processor_time_spans_resumed_runs(deeds, cli, tmp_path):
    questions, model = tmp_path / "questions.jsonl", tmp_path / "reader.model"
    write_examples(deeds(90), questions)
    for _ in range(2):
        cli(
            "neural",
            "train",
            questions,
            "-o",
            model,
            "--checkpoint",
            tmp_path / "state",
            "--cpu-minutes",
            "1e-9",
        )
    (check,) = map(json.loads, cli("neural", "curve", model).out.splitlines())
    assert check["questions"] <= 32 and check["cpu_minutes"] > 0
