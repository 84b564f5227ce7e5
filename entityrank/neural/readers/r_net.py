"""R-NET (Wang et al. 2017), with one encoding layer. `layers/matching.py` has its first and last layers."""

import torch
from torch import Tensor, nn, tanh

from entityrank.neural.batches import ReaderBatch
from entityrank.neural.layers import (
    BiRNN,
    InputGate,
    MatchRNN,
    Pointer,
    SpanEncoder,
    masked_softmax,
    weighted_sum,
)
from entityrank.neural.readers.base import SpanReader
from entityrank.neural.settings import ReaderSettings

_NUMBERS_AT_ONCE = 1 << 24  # self-matching has a vector for each pair of places, so long passages go in parts


class RNetReader(SpanReader):
    """V is Match-LSTM's layer with a gate on its input. The passage is then matched against itself:

    a_t = softmax(w_selfᵀ tanh(W_key V + W_query v_t)),  H = BiRNN(gate([v_t; a_t V])).
    The pointer starts from the pooled question,  r_Q = softmax(w_poolᵀ tanh(W_pool Q + b)) Q.
    """

    def __init__(self, words: int, settings: ReaderSettings) -> None:
        super().__init__()
        size, hidden = 2 * settings.hidden_size, settings.hidden_size
        self.encoder = SpanEncoder(words, settings)
        self.match = MatchRNN(settings, is_gated=True)
        self.W_key, self.W_query = (nn.Linear(size, hidden, bias=False) for _ in range(2))
        self.w_self, self.w_pool = (nn.Linear(hidden, 1, bias=False) for _ in range(2))
        self.gate = InputGate(2 * size)
        self.rnn = BiRNN(2 * size, settings)
        self.W_pool = nn.Linear(size, hidden)
        self.pointer = Pointer(settings)

    def match_itself(self, V: Tensor, mask: Tensor) -> Tensor:
        keys, attended = self.W_key(V), []
        for queries in self.W_query(V).split(max(1, _NUMBERS_AT_ONCE // keys.numel()), dim=1):
            scores = self.w_self((keys[:, None] + queries[:, :, None]).tanh_()).squeeze(3)
            attended.append(masked_softmax(scores, mask[:, None], dim=2) @ V)
        return self.gate(torch.cat([V, torch.cat(attended, dim=1)], dim=2))

    def forward(self, batch: ReaderBatch) -> Tensor:
        D, Q = self.encoder(batch)
        mask, asked = batch.passage_mask, batch.questions.mask
        H = self.rnn(self.match_itself(self.match(D, Q, mask, asked), mask), mask, batch.passage_lengths)
        r_Q = weighted_sum(Q, masked_softmax(self.w_pool(tanh(self.W_pool(Q))).squeeze(2), asked, dim=1))
        return self.pointer(H, mask, r_Q)
