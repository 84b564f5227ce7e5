"""A reader's first weights."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn

from entityrank.neural.layers.encoder import embedding_of


@torch.no_grad()
def initialise(network: nn.Module, scheme: str) -> None:
    {"normal": _as_chen, "orthogonal": _as_kadlec, "matched": _matched}[scheme](network)
    embedding_of(network).entities.weight[0] = 0


def _weights(network: nn.Module) -> Iterator[tuple[str, Tensor, tuple[Tensor, ...]]]:
    """Each with its name in its layer and, if that is recurrent, its part for each gate."""
    for layer in network.modules():
        is_recurrent = isinstance(layer, nn.RNNBase | nn.RNNCellBase)
        for name, weight in layer.named_parameters(recurse=False):
            yield name, weight, weight.split(layer.hidden_size) if is_recurrent else ()


def _as_chen(network: nn.Module) -> None:
    """Recurrent weights from N(0, 0.1); attention, output and embeddings from U(-0.01, 0.01)."""
    for name, weight, gates in _weights(network):
        if name.startswith("bias"):
            weight.zero_()
        elif gates:
            weight.normal_(0, 0.1)
        else:
            weight.uniform_(-0.01, 0.01)


def _as_kadlec(network: nn.Module) -> None:
    """An orthogonal matrix for each gate; all else from U(-0.1, 0.1)."""
    for name, weight, gates in _weights(network):
        if name.startswith("bias"):
            weight.zero_()
        elif gates:
            for gate in gates:
                nn.init.orthogonal_(gate)
        else:
            weight.uniform_(-0.1, 0.1)


def _matched(network: nn.Module) -> None:
    """Attention favours the words that passage and question share from the first step.

    Each layer's `start_matched` does its part, such as giving both texts one encoder.
    """
    for layer in network.modules():
        if isinstance(layer, nn.Embedding):
            layer.weight.normal_(0, 0.3)
    for name, weight, gates in _weights(network):
        if name.startswith("bias"):
            weight.zero_()
        if name.startswith("bias_hh"):  # in both cells, the second gate is the one that keeps the old state
            gates[1].fill_(1)
    for layer in network.modules():
        if hasattr(layer, "start_matched"):
            layer.start_matched()
