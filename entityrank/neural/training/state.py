"""All that a step of training changes, which is what a checkpoint keeps."""

from copy import deepcopy
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Self

import torch
from torch import Tensor, nn

from entityrank.neural.inputs.batching import Batch
from entityrank.neural.model import Check, ReaderModel, tensor_bytes, tensors_in
from entityrank.storage.archive import reading_members, write_members

_KIND = "checkpoint"


@dataclass
class Position:
    """How far training has come. `batch` counts within the epoch; `data` is a fingerprint of the questions."""

    data: str
    epoch: int = 0
    batch: int = 0
    steps: int = 0
    questions: int = 0
    checks_since_best: int = 0


class TrainingState:
    """Trains `network`. `averaged` follows it as a running mean, and `best` holds that at its best check."""

    def __init__(self, model: ReaderModel, position: Position, device: torch.device) -> None:
        self.best, self.position, self.device = model, position, device
        settings = model.settings
        self.network = deepcopy(model.network).to(device)
        self.averaged = replace(model, network=deepcopy(model.network).to(device))
        weights = list(self.network.parameters())
        self._optimizer = (
            torch.optim.Adam(weights, fused=device.type != "mps")
            if settings.optimizer == "adam"
            else torch.optim.SGD(weights)
        )
        self._scaler = torch.amp.GradScaler(enabled=settings.mixed_precision and device.type == "cuda")

    def step(self, batch: Batch) -> Tensor:
        """Learn from a batch, and return its summed loss."""
        settings, position = self.best.settings, self.position
        halvings = max(position.epoch + 2 - settings.halve_from_epoch, 0) if settings.halve_from_epoch else 0
        self._optimizer.param_groups[0]["lr"] = settings.learning_rate / 2**halvings
        # Seeded by the step, so that a resumed run draws the dropout that an unbroken one would.
        torch.manual_seed(hash((settings.seed, position.steps)))
        losses = -self.network(batch).masked_fill(~batch.right, -torch.inf).logsumexp(dim=1)
        self._optimizer.zero_grad()
        self._scaler.scale(losses.mean()).backward()
        self._scaler.unscale_(self._optimizer)
        nn.utils.clip_grad_norm_(self.network.parameters(), settings.clip)
        self._scaler.step(self._optimizer)
        self._scaler.update()
        position.batch += 1
        position.steps += 1
        position.questions += len(losses)
        self._average(min(settings.averaging, position.steps / (position.steps + 9)))
        return losses.detach().sum()

    @torch.no_grad()
    def _average(self, kept: float) -> None:
        for mean, weight in zip(self.averaged.network.parameters(), self.network.parameters(), strict=True):
            mean.lerp_(weight, 1 - kept)

    def record(self, check: Check) -> None:
        """Add a point to the curve. Without validation, the latest weights are the best."""
        record = max((earlier.accuracy or 0 for earlier in self.best.curve), default=-1)
        self.best.curve.append(check)
        self.position.checks_since_best += 1
        if check.accuracy is None or check.accuracy > record:
            self.position.checks_since_best = 0
        if check.accuracy is None or check.accuracy >= record:
            self.best.network.load_state_dict(self.averaged.network.state_dict())

    def write(self, path: Path) -> None:
        moments = {
            f"{number}.{name}": tensor
            for number, tensors in self._optimizer.state_dict()["state"].items()
            for name, tensor in tensors.items()
        }
        members = {
            "position.json": asdict(self.position),
            "scaler.json": self._scaler.state_dict(),
            "current.safetensors": tensor_bytes(self.network.state_dict()),
            "averaged.safetensors": tensor_bytes(self.averaged.network.state_dict()),
            "optimizer.safetensors": tensor_bytes(moments),
        }
        write_members(path, _KIND, self.best.members() | members, compress=False)

    @classmethod
    def read(cls, path: Path, device: torch.device) -> Self:
        with reading_members(path, _KIND) as members:
            state = cls(ReaderModel.from_members(members), Position(**members["position.json"]), device)
            state.network.load_state_dict(tensors_in(members["current.safetensors"]))
            state.averaged.network.load_state_dict(tensors_in(members["averaged.safetensors"]))
            stored = state._optimizer.state_dict()
            for key, tensor in tensors_in(members["optimizer.safetensors"]).items():
                number, name = key.split(".")
                stored["state"].setdefault(int(number), {})[name] = tensor
            state._optimizer.load_state_dict(stored)
            if members["scaler.json"]:
                state._scaler.load_state_dict(members["scaler.json"])
            return state
