"""Match-LSTM with the boundary pointer (Wang and Jiang 2016). `layers/matching.py` has the two layers."""

from torch import Tensor

from entityrank.neural.batches import ReaderBatch
from entityrank.neural.layers import MatchRNN, Pointer, SpanEncoder
from entityrank.neural.readers.base import SpanReader
from entityrank.neural.settings import ReaderSettings


class MatchLSTMReader(SpanReader):
    """α_i = softmax(wᵀ tanh(W_q Q + W_p d_i + W_r h_{i-1})),  h_i = LSTM([d_i; α_i Q], h_{i-1}),  both ways.

    Then for start and end,  β_k = softmax(vᵀ tanh(V H + W_a a_{k-1})),  a_k = LSTM(β_k H, a_{k-1}),  a_0 = 0.
    """

    def __init__(self, words: int, settings: ReaderSettings) -> None:
        super().__init__()
        self.encoder = SpanEncoder(words, settings)
        self.match = MatchRNN(settings, is_gated=False)
        self.pointer = Pointer(settings)

    def forward(self, batch: ReaderBatch) -> Tensor:
        D, Q = self.encoder(batch)
        H = self.match(D, Q, batch.passage_mask, batch.questions.mask)
        return self.pointer(H, batch.passage_mask, H.new_zeros(len(H), H.shape[2]))
