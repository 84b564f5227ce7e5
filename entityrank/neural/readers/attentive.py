"""The Attentive Reader (Hermann et al. 2015)."""

from torch import Tensor, nn, tanh

from entityrank.neural.batches import ReaderBatch
from entityrank.neural.layers import Encoder, EntityOutput, final_states, masked_softmax, weighted_sum
from entityrank.neural.readers.base import ClozeReader
from entityrank.neural.settings import ReaderSettings


class AttentiveReader(ClozeReader):
    """m_t = tanh(W_ym y_t + W_um u),  s = softmax(w_msᵀ m),  r = Σ s_t y_t,  g = tanh(W_rg r + W_ug u)."""

    def __init__(self, words: int, settings: ReaderSettings) -> None:
        super().__init__()
        size, hidden = 2 * settings.hidden_size, settings.hidden_size
        self.encoder = Encoder(words, settings)
        self.W_ym = nn.Linear(size, hidden, bias=False)
        self.W_um = nn.Linear(size, hidden, bias=False)
        self.w_ms = nn.Linear(hidden, 1, bias=False)
        self.W_rg = nn.Linear(size, size, bias=False)
        self.W_ug = nn.Linear(size, size, bias=False)
        self.W_a = EntityOutput(size)

    def forward(self, batch: ReaderBatch) -> Tensor:
        y, Q = self.encoder(batch)
        u = final_states(Q, batch.questions.mask)
        m = tanh(self.W_ym(y) + self.W_um(u)[:, None])
        s = masked_softmax(self.w_ms(m)[..., 0], batch.passage_mask, dim=1)
        r = weighted_sum(y, s)
        g = tanh(self.W_rg(r) + self.W_ug(u))
        return self.W_a.choose(g, batch.in_passage)
