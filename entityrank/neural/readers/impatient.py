"""The Impatient Reader (Hermann et al. 2015)."""

import torch
from torch import Tensor, nn, tanh

from entityrank.neural.batches import ReaderBatch
from entityrank.neural.layers import Encoder, EntityOutput, final_states, masked_softmax, weighted_sum
from entityrank.neural.readers.base import ClozeReader
from entityrank.neural.settings import ReaderSettings


class ImpatientReader(ClozeReader):
    """The Attentive Reader, attending again at each question word i:

    m(i, t) = tanh(W_dm y_d(t) + W_rm r(i - 1) + W_qm y_q(i)),  s(i) = softmax(w_msᵀ m(i)),
    r(i) = Σ s(i, t) y_d(t) + tanh(W_rr r(i - 1)),  g = tanh(W_rg r(|q|) + W_qg u).
    """

    def __init__(self, words: int, settings: ReaderSettings) -> None:
        super().__init__()
        size, hidden = 2 * settings.hidden_size, settings.hidden_size
        self.encoder = Encoder(words, settings)
        self.r_0 = nn.Parameter(torch.zeros(size))
        self.W_dm, self.W_rm, self.W_qm = (nn.Linear(size, hidden, bias=False) for _ in range(3))
        self.w_ms = nn.Linear(hidden, 1, bias=False)
        self.W_rr, self.W_rg, self.W_qg = (nn.Linear(size, size, bias=False) for _ in range(3))
        self.W_a = EntityOutput(size)

    def forward(self, batch: ReaderBatch) -> Tensor:
        y_d, y_q = self.encoder(batch)
        keys, mask, r = self.W_dm(y_d), batch.passage_mask, self.r_0.expand(len(y_q), -1)
        for query, is_word in zip(self.W_qm(y_q).unbind(1), batch.questions.mask.unbind(1), strict=True):
            m = tanh(keys + (self.W_rm(r) + query)[:, None])
            s = masked_softmax(self.w_ms(m).squeeze(2), mask, dim=1)
            r = torch.where(is_word[:, None], weighted_sum(y_d, s) + tanh(self.W_rr(r)), r)
        g = tanh(self.W_rg(r) + self.W_qg(final_states(y_q, batch.questions.mask)))
        return self.W_a.choose(g, batch.in_passage)
