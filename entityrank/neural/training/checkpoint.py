"""All that a step of training changes, which is what a checkpoint keeps."""

from copy import deepcopy
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.optim.swa_utils import get_ema_multi_avg_fn

from entityrank._runtime.archive import reading_members, write_members
from entityrank.neural.batches import ReaderBatch
from entityrank.neural.model import Check, ReaderModel, tensor_bytes, tensors_in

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
        self.stated_settings = set(asdict(settings))  # an older checkpoint lacks the newer ones
        weights = list(self.network.parameters())
        self._weights = [each for each in weights if each.requires_grad]
        self._means = [each for each in self.averaged.network.parameters() if each.requires_grad]
        # A fused optimiser skips an overflowed step on the device, so the scaler need not wait for it.
        self._optimizer = (
            torch.optim.Adam(weights, fused=device.type != "mps")
            if settings.optimizer == "adam"
            else torch.optim.SGD(weights, fused=device.type == "cuda")
        )
        self._scaler = torch.amp.GradScaler(enabled=settings.mixed_precision and device.type == "cuda")

    def step(self, batch: ReaderBatch) -> Tensor:
        """Learn from a batch, and return its summed loss."""
        settings, position = self.best.settings, self.position
        halvings = max(position.epoch + 2 - settings.halve_from_epoch, 0) if settings.halve_from_epoch else 0
        self._optimizer.param_groups[0]["lr"] = settings.learning_rate / 2**halvings
        losses = self.network.losses(batch)
        self._optimizer.zero_grad()
        self._scaler.scale(losses.mean()).backward()
        self._scaler.unscale_(self._optimizer)
        nn.utils.clip_grad_norm_(self._weights, settings.clip)
        self._scaler.step(self._optimizer)
        self._scaler.update()
        position.batch += 1
        position.steps += 1
        position.questions += len(losses)
        kept = min(settings.averaging, position.steps / (position.steps + 9))
        get_ema_multi_avg_fn(kept)(self._means, self._weights, None)
        return losses.detach().sum()

    @property
    def _generator(self) -> Any:
        """Dropout's. A checkpoint keeps its state, so that a resumed run draws what an unbroken one would."""
        return torch if self.device.type == "cpu" else getattr(torch, self.device.type)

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
            "random.safetensors": tensor_bytes({self.device.type: self._generator.get_rng_state()}),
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
            state.stated_settings = set(members["reader.json"]["settings"])
            random = tensors_in(members["random.safetensors"]) if "random.safetensors" in members else {}
            if device.type in random:
                state._generator.set_rng_state(random[device.type])
            else:
                torch.manual_seed(hash((state.best.settings.seed, state.position.steps)))
            return state
