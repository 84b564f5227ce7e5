"""A reader's first weights."""

import torch
from torch import nn

from entityrank.neural.readers.stanford import StanfordReader


@torch.no_grad()
def initialise(network: nn.Module, scheme: str) -> None:
    {"normal": _as_chen, "orthogonal": _as_kadlec, "matched": _matched}[scheme](network)
    network.encoder.embedding.entities.weight[0] = 0


def _as_chen(network: nn.Module) -> None:
    """Recurrent weights from N(0, 0.1); attention, output and embeddings from U(-0.01, 0.01)."""
    for name, weight in network.named_parameters():
        if ".bias_" in name:
            weight.zero_()
        elif ".weight_" in name:
            weight.normal_(0, 0.1)
        else:
            weight.uniform_(-0.01, 0.01)


def _as_kadlec(network: nn.Module) -> None:
    """An orthogonal matrix for each gate; all else from U(-0.1, 0.1)."""
    for name, weight in network.named_parameters():
        if ".bias_" in name:
            weight.zero_()
        elif ".weight_" in name:
            for gate in weight.split(network.encoder.passage.rightward.hidden_size):
                nn.init.orthogonal_(gate)
        else:
            weight.uniform_(-0.1, 0.1)


def _matched(network: nn.Module) -> None:
    """Passage and question start with one encoder, so attention favours their shared words from the first step."""
    encoder = network.encoder
    encoder.embedding.words.weight.normal_(0, 0.3)
    encoder.embedding.entities.weight.normal_(0, 0.3)
    for name, weight in network.named_parameters():
        if ".bias_" in name:
            weight.zero_()
        if ".bias_hh" in name:  # in both cells, the second gate is the one that keeps the old state
            weight.split(encoder.passage.rightward.hidden_size)[1].fill_(1)
    encoder.question.load_state_dict(encoder.passage.state_dict())
    if isinstance(network, StanfordReader):
        nn.init.eye_(network.W_s.weight)
