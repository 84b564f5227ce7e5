"""Recurrent layers that never read padding before a word."""

from typing import TypeAlias

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence

from entityrank.neural.settings import Settings

State: TypeAlias = Tensor | tuple[Tensor, Tensor]  # a GRU's, or an LSTM's


class BiRNN(nn.Module):
    """[texts, places, inputs] to [texts, places, 2 * hidden]. The states at padding mean nothing."""

    def __init__(self, inputs: int, settings: Settings) -> None:
        super().__init__()
        layer = nn.LSTM if settings.cell == "lstm" else nn.GRU
        self.both = layer(inputs, settings.hidden_size, batch_first=True, bidirectional=True)
        self.dropout = nn.Dropout(settings.dropout)
        self.mixed_precision = settings.mixed_precision

    def forward(self, inputs: Tensor, mask: Tensor, lengths: np.ndarray) -> Tensor:
        inputs = self.dropout(inputs)
        return self.packed(inputs, mask, lengths) if inputs.is_cuda else self.mirrored(inputs, mask)

    def packed(self, inputs: Tensor, mask: Tensor, lengths: np.ndarray) -> Tensor:
        """Both directions in one call of cuDNN. `pack_padded_sequence` would sync, and copy place by place."""
        texts, width = mask.shape
        longest_first = mask.sum(dim=1).argsort(descending=True, stable=True)
        by_place = (longest_first * width + torch.arange(width, device=mask.device)[:, None]).flatten()
        words = by_place[(~mask.flatten()[by_place]).byte().argsort(stable=True)[: int(lengths.sum())]]
        sizes = torch.as_tensor((lengths > np.arange(lengths.max())[:, None]).sum(axis=1), dtype=torch.int64)
        # Attention stays in full precision, since a long passage's weights underflow in half.
        with torch.autocast("cuda", enabled=self.mixed_precision and self.training and inputs.is_cuda):
            states = self.both(PackedSequence(inputs.flatten(0, 1).index_select(0, words), sizes))[0].data
        padded = inputs.new_zeros(texts * width, states.shape[1]).index_copy(
            0, words, states.to(inputs.dtype)
        )
        return padded.view(texts, width, -1)

    def mirrored(self, inputs: Tensor, mask: Tensor) -> Tensor:
        """One direction at a time, since on a CPU packed sequences forgo the fused kernels."""
        rightward, leftward = self.both.all_weights
        mirror = Mirror(mask)
        states = [self._read(inputs, rightward), mirror(self._read(mirror(inputs), leftward))]
        return torch.cat(states, dim=-1)

    def _read(self, inputs: Tensor, weights: list[Tensor]) -> Tensor:
        zero = inputs.new_zeros(1, len(inputs), self.both.hidden_size)
        layer, start = (torch.lstm, (zero, zero)) if isinstance(self.both, nn.LSTM) else (torch.gru, zero)
        options = {"has_biases": True, "num_layers": 1, "dropout": 0.0, "bidirectional": False}
        return layer(inputs, start, weights, train=self.training, batch_first=True, **options)[0]


class Mirror:
    """Reverses each text of a batch, and leaves its padding behind it."""

    def __init__(self, mask: Tensor) -> None:
        texts, width = mask.shape
        places = torch.arange(width, device=mask.device)
        mirrored = torch.where(mask, mask.sum(dim=1, keepdim=True) - 1 - places, places)
        self._order = (mirrored + width * torch.arange(texts, device=mask.device)[:, None]).flatten()

    def __call__(self, states: Tensor) -> Tensor:
        return states.flatten(0, 1).index_select(0, self._order).view(states.shape)


def new_cell(inputs: int, size: int, settings: Settings) -> nn.Module:
    return (nn.LSTMCell if settings.cell == "lstm" else nn.GRUCell)(inputs, size)


def first_state(cell: nn.Module, output: Tensor) -> State:
    return (output, torch.zeros_like(output)) if isinstance(cell, nn.LSTMCell) else output


def output_of(state: State) -> Tensor:
    return state[0] if isinstance(state, tuple) else state
