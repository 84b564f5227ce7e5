"""Iterative Alternating Attention (Sordoni et al. 2016)."""

import torch
from torch import Tensor, nn

from entityrank.neural.batches import ReaderBatch
from entityrank.neural.layers import Encoder, dot, masked_softmax, sum_over_mentions, weighted_sum
from entityrank.neural.readers.base import ClozeReader
from entityrank.neural.settings import ReaderSettings


class IterativeReader(ClozeReader):
    """Each step glimpses the question and then the passage. The last attention is summed over mentions.

    q = softmax(Q (A_q s + a_q)) Q,  d = softmax(D (A_d [s; q] + a_d)) D,
    [r_q; r_d] = gates([s; q; d; q ⊙ d]),  s = GRU([r_q ⊙ q; r_d ⊙ d], s).
    """

    def __init__(self, words: int, settings: ReaderSettings) -> None:
        super().__init__()
        size, self.steps = 2 * settings.hidden_size, settings.steps
        self.encoder = Encoder(words, settings)
        self.A_q = nn.Linear(size, size)
        self.A_d = nn.Linear(2 * size, size)
        self.gates = nn.Sequential(
            nn.Linear(4 * size, size), nn.Tanh(), nn.Linear(size, 2 * size), nn.Sigmoid()
        )
        self.inference = nn.GRUCell(2 * size, size)

    def start_matched(self) -> None:
        nn.init.eye_(self.A_d.weight.chunk(2, dim=1)[1])

    def forward(self, batch: ReaderBatch) -> Tensor:
        D, Q = self.encoder(batch)
        s = D.new_zeros(len(D), self.inference.hidden_size)
        for step in range(1, self.steps + 1):
            q = weighted_sum(Q, masked_softmax(dot(Q, self.A_q(s)), batch.questions.mask, dim=1))
            attention = masked_softmax(dot(D, self.A_d(torch.cat([s, q], dim=1))), batch.passage_mask, dim=1)
            if step < self.steps:
                d = weighted_sum(D, attention)
                r = self.gates(torch.cat([s, q, d, q * d], dim=1))
                s = self.inference(r * torch.cat([q, d], dim=1), s)
        return sum_over_mentions(attention, batch)
