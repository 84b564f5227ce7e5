"""A reader's network with its vocabulary, the device that it runs on, and their file."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn

from entityrank._runtime.archive import Members, reading_members, write_members
from entityrank.data.example import Candidate, Example
from entityrank.errors import InputError
from entityrank.neural.batches import Batches, plan_in_order
from entityrank.neural.dataset import Dataset, ReaderVocabulary
from entityrank.neural.layers import scored_spans
from entityrank.neural.readers import NETWORKS
from entityrank.neural.settings import SPAN_READERS, ReaderSettings


def choose_device(name: str) -> torch.device:
    """`auto` is the first of cuda, mps and cpu that there is."""
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if name == "auto":
        return torch.device(next(kind for kind in present if present[kind]))
    if name not in present:
        raise InputError(f"{name!r} is not a device; choose from auto, cpu, cuda, mps")
    if not present[name]:
        raise InputError(f"torch finds no {name} device here; choose the device cpu or auto")
    return torch.device(name)


KIND = "reader"


class Check(NamedTuple):
    """A point of the learning curve. `loss` is the training loss since the last; `accuracy` is on validation.

    `minutes` is on the clock, reading included. `cpu_minutes` is the processor's time in training and checks.
    """

    minutes: float
    questions: int
    loss: float
    accuracy: float | None
    cpu_minutes: float | None = None


@dataclass(eq=False)
class ReaderModel:
    settings: ReaderSettings
    vocabulary: ReaderVocabulary
    network: nn.Module
    curve: list[Check] = field(default_factory=list)

    @property
    def device(self) -> torch.device:
        return next(self.network.parameters()).device

    def batches(self, dataset: Dataset) -> Batches:
        return Batches(dataset, self.vocabulary, self.device)

    @torch.no_grad()
    def score(self, examples: Sequence[Example]) -> list[tuple[Sequence[Candidate], np.ndarray]]:
        """Each question's candidates, and their log-probabilities."""
        self.network.eval()
        dataset = Dataset.of(examples, self.settings)
        plans, rows = plan_in_order(dataset, self.settings.batch_size), dict[int, Any]()
        for plan, batch in zip(plans, self.batches(dataset).of(plans), strict=True):
            rows.update(zip(plan.tolist(), self.network(batch).cpu(), strict=True))
        if self.settings.reader in SPAN_READERS:
            return [scored_spans(example, rows[number]) for number, example in enumerate(examples)]
        candidates = [dataset.candidates[passage] for passage in dataset.passage_of]
        return [(own, rows[number][: len(own)].double().numpy()) for number, own in enumerate(candidates)]

    @torch.no_grad()
    def accuracy(self, batches: Batches) -> float:
        self.network.eval()
        plans = plan_in_order(batches.dataset, self.settings.batch_size)
        return int(sum(self.network.is_right(batch).sum() for batch in batches.of(plans))) / len(
            batches.dataset
        )

    def members(self) -> dict[str, Any]:
        return {
            "reader.json": {"settings": asdict(self.settings), "curve": [c._asdict() for c in self.curve]},
            "words.json": self.vocabulary.words,
            "weights.safetensors": tensor_bytes(self.network.state_dict()),
        }

    @classmethod
    def from_members(cls, members: Members) -> Self:
        settings = ReaderSettings(**members["reader.json"]["settings"])
        words: Sequence[str] = members["words.json"]
        vocabulary = ReaderVocabulary(words, settings.unknown_words)
        with torch.random.fork_rng(devices=[]):
            network = NETWORKS[settings.reader](len(vocabulary), settings)
        network.load_state_dict(tensors_in(members["weights.safetensors"]))
        return cls(settings, vocabulary, network, [Check(**c) for c in members["reader.json"]["curve"]])

    def write(self, path: str | Path) -> None:
        write_members(path, KIND, self.members(), compress=False)

    @classmethod
    def read(cls, path: str | Path) -> Self:
        with reading_members(path, KIND) as members:
            return cls.from_members(members)


def tensor_bytes(tensors: dict[str, Tensor]) -> bytes:
    # Copies, because cuDNN keeps a layer's weights in one buffer and safetensors refuses shared memory.
    return safetensors.torch.save({name: tensor.to("cpu", copy=True) for name, tensor in tensors.items()})


def tensors_in(content: bytes) -> dict[str, Tensor]:
    try:
        return safetensors.torch.load(content)
    except safetensors.SafetensorError as error:
        raise ValueError(error) from error  # which `reading_members` reports as damage
