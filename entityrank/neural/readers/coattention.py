"""The Dynamic Coattention Network (Xiong et al. 2017). It takes every step, even once the span stays put."""

import torch
from torch import Tensor, nn, tanh

from entityrank.neural.batches import ReaderBatch
from entityrank.neural.layers import (
    BiRNN,
    SpanEncoder,
    masked_log_softmax,
    masked_softmax,
    new_cell,
    output_of,
    state_at,
)
from entityrank.neural.readers.base import SpanReader, span_losses
from entityrank.neural.settings import ReaderSettings


class HighwayMaxout(nn.Module):
    """r = tanh(W_D [h; u_s; u_e]),  m_1 = max(W_1 [u_t; r]),  m_2 = max(W_2 m_1),  score = max(W_3 [m_1; m_2])."""

    def __init__(self, settings: ReaderSettings) -> None:
        super().__init__()
        hidden, self.pool_size = settings.hidden_size, settings.pool_size
        self.W_D = nn.Linear(5 * hidden, hidden, bias=False)
        self.W_1 = nn.Linear(3 * hidden, self.pool_size * hidden)
        self.W_2 = nn.Linear(hidden, self.pool_size * hidden)
        self.W_3 = nn.Linear(2 * hidden, self.pool_size)

    def forward(self, U: Tensor, context: Tensor) -> Tensor:
        r = tanh(self.W_D(context))[:, None].expand(-1, U.shape[1], -1)
        m_1 = self._max(self.W_1(torch.cat([U, r], dim=2)))
        m_2 = self._max(self.W_2(m_1))
        return self._max(self.W_3(torch.cat([m_1, m_2], dim=2))).squeeze(2)

    def _max(self, pools: Tensor) -> Tensor:
        return pools.unflatten(2, (self.pool_size, -1)).amax(dim=2)


class CoattentionReader(SpanReader):
    """D and Q = tanh(W_Q Q') each get a sentinel, which is attention to nothing.

    L = D Qᵀ,  C_Q = softmax(Lᵀ) D,  C_D = softmax(L) [Q; C_Q],  U = BiRNN([D; C_D]).
    At each step,  h = LSTM([u_s; u_e], h),  and a `HighwayMaxout` each scores the next start s and end e.
    """

    def __init__(self, words: int, settings: ReaderSettings) -> None:
        super().__init__()
        size, self.steps = 2 * settings.hidden_size, settings.steps
        self.encoder = SpanEncoder(words, settings)
        self.sentinels = nn.Parameter(torch.zeros(2, size))
        self.W_Q = nn.Linear(size, size)
        self.fusion = BiRNN(3 * size, settings)
        self.decoder = new_cell(2 * size, settings.hidden_size, settings)
        self.maxouts = nn.ModuleList(HighwayMaxout(settings) for _ in ("start", "end"))

    def start_matched(self) -> None:
        nn.init.eye_(self.W_Q.weight)

    def coattend(self, D: Tensor, Q: Tensor, passage_mask: Tensor, question_mask: Tensor) -> Tensor:
        """[D; C_D], without the sentinel."""
        D, passage_mask = _with_sentinel(D, passage_mask, self.sentinels[0])
        Q, question_mask = _with_sentinel(Q, question_mask, self.sentinels[1])
        Q = tanh(self.W_Q(Q))
        L = D @ Q.mT
        C_Q = masked_softmax(L.mT, passage_mask[:, None], dim=2) @ D
        C_D = masked_softmax(L, question_mask[:, None], dim=2) @ torch.cat([Q, C_Q], dim=2)
        return torch.cat([D, C_D], dim=2)[:, 1:]

    def estimates(self, batch: ReaderBatch) -> list[Tensor]:
        (D, Q), mask = self.encoder(batch), batch.passage_mask
        U = self.fusion(self.coattend(D, Q, mask, batch.questions.mask), mask, batch.passage_lengths)
        span, state, estimates = batch.blank.new_zeros(len(U), 2), None, []
        for _ in range(self.steps):
            ends = torch.cat([state_at(U, places) for places in span.unbind(1)], dim=1)
            state = self.decoder(ends, state)
            context = torch.cat([output_of(state), ends], dim=1)
            scores = torch.stack([maxout(U, context) for maxout in self.maxouts], dim=1)
            estimates.append(masked_log_softmax(scores, mask[:, None]))
            span = estimates[-1].argmax(dim=2)
        return estimates

    def forward(self, batch: ReaderBatch) -> Tensor:
        return self.estimates(batch)[-1]

    def losses(self, batch: ReaderBatch) -> Tensor:
        return torch.stack([span_losses(each, batch.answers) for each in self.estimates(batch)]).mean(dim=0)


def _with_sentinel(states: Tensor, mask: Tensor, sentinel: Tensor) -> tuple[Tensor, Tensor]:
    states = torch.cat([sentinel.expand(len(states), 1, -1), states], dim=1)
    return states, torch.cat([mask.new_ones(len(mask), 1), mask], dim=1)
