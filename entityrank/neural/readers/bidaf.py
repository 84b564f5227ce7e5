"""Bi-Directional Attention Flow (Seo et al. 2016), without its character and highway layers."""

import torch
from torch import Tensor, nn

from entityrank.neural.batches import ReaderBatch
from entityrank.neural.layers import (
    MASKED,
    BiRNN,
    SpanEncoder,
    masked_log_softmax,
    masked_softmax,
    weighted_sum,
)
from entityrank.neural.readers.base import SpanReader
from entityrank.neural.settings import ReaderSettings


class BiDAFReader(SpanReader):
    """S_tj = w_Sᵀ [h_t; u_j; h_t ⊙ u_j],  ũ_t = softmax(S_t) U,  h̃ = softmax(max_j S_tj) H,

    G_t = [h_t; ũ_t; h_t ⊙ ũ_t; h_t ⊙ h̃],  M = two layers over G,  M² = one more,
    P(start) = softmax(w_1ᵀ [G; M]),  P(end) = softmax(w_2ᵀ [G; M²]).
    """

    def __init__(self, words: int, settings: ReaderSettings) -> None:
        super().__init__()
        size = 2 * settings.hidden_size
        self.encoder = SpanEncoder(words, settings)
        self.w_S = nn.Linear(3 * size, 1, bias=False)
        self.layers = nn.ModuleList(BiRNN(inputs, settings) for inputs in (4 * size, size, size))
        self.w_1, self.w_2 = (nn.Linear(5 * size, 1, bias=False) for _ in range(2))
        self.dropout = nn.Dropout(settings.dropout)

    def start_matched(self) -> None:
        self.w_S.weight.chunk(3, dim=1)[2].fill_(1)

    def attend(self, H: Tensor, U: Tensor, passage_mask: Tensor, question_mask: Tensor) -> Tensor:
        """G"""
        w_h, w_u, w_hu = self.w_S.weight[0].chunk(3)
        S = (H @ w_h)[:, :, None] + (U @ w_u)[:, None, :] + H @ (U * w_hu).mT
        S = S.masked_fill(~question_mask[:, None, :], MASKED)
        u = S.softmax(dim=2) @ U
        h = weighted_sum(H, masked_softmax(S.amax(dim=2), passage_mask, dim=1))
        return torch.cat([H, u, H * u, H * h[:, None]], dim=2)

    def forward(self, batch: ReaderBatch) -> Tensor:
        (H, U), mask = self.encoder(batch), batch.passage_mask
        states = [self.attend(H, U, mask, batch.questions.mask)]
        for layer in self.layers:
            states.append(layer(states[-1], mask, batch.passage_lengths))
        G, _, M, M2 = states
        scores = [w(self.dropout(torch.cat([G, own], dim=2))) for w, own in ((self.w_1, M), (self.w_2, M2))]
        return masked_log_softmax(torch.cat(scores, dim=2).mT, mask[:, None])
