"""A reader's network with its vocabulary, and their file."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn

from entityrank.neural.inputs.batching import make_batch, plan_in_order
from entityrank.neural.inputs.dataset import Dataset
from entityrank.neural.inputs.vocabulary import Vocabulary
from entityrank.neural.readers import NETWORKS
from entityrank.neural.settings import Settings
from entityrank.storage.archive import Members, reading_members, write_members

KIND = "reader"


class Check(NamedTuple):
    """A point of the learning curve. `loss` is the training loss since the last; `accuracy` is on validation."""

    minutes: float
    questions: int
    loss: float
    accuracy: float | None


@dataclass(eq=False)
class ReaderModel:
    settings: Settings
    vocabulary: Vocabulary
    network: nn.Module
    curve: list[Check] = field(default_factory=list)

    @torch.no_grad()
    def score(self, dataset: Dataset) -> list[list[np.ndarray]]:
        """For each question of each passage, its candidates' log-probabilities."""
        self.network.eval()
        passages, rows = dataset.passages, self.vocabulary.rows(dataset.spellings)
        device = next(self.network.parameters()).device
        scores: list[list[np.ndarray]] = [[] for _ in passages]
        for plan in plan_in_order(passages, self.settings.batch_size):
            padded = self.network(make_batch(passages, plan, rows, device)).cpu().double().numpy()
            for (number, _), row in zip(plan, padded, strict=True):
                scores[number].append(row[: len(passages[number].candidates)])
        return scores

    def accuracy(self, dataset: Dataset) -> float:
        right = sum(
            bool(question.right) and int(row.argmax()) in question.right
            for passage, rows in zip(dataset.passages, self.score(dataset), strict=True)
            for question, row in zip(passage.questions, rows, strict=True)
        )
        return right / dataset.questions

    def members(self) -> dict[str, Any]:
        return {
            "reader.json": {"settings": asdict(self.settings), "curve": [c._asdict() for c in self.curve]},
            "words.json": self.vocabulary.words,
            "weights.safetensors": tensor_bytes(self.network.state_dict()),
        }

    @classmethod
    def from_members(cls, members: Members) -> Self:
        settings = Settings(**members["reader.json"]["settings"])
        words: Sequence[str] = members["words.json"]
        vocabulary = Vocabulary(words, settings.unknown_words)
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
