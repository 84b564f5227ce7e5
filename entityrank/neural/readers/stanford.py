"""The Stanford Attentive Reader (Chen, Bolton and Manning 2016)."""

from torch import Tensor, nn

from entityrank.neural.batches import ReaderBatch
from entityrank.neural.layers import Encoder, EntityOutput, dot, final_states, masked_softmax, weighted_sum
from entityrank.neural.readers.base import ClozeReader
from entityrank.neural.settings import ReaderSettings


class StanfordReader(ClozeReader):
    """α_i = softmax_i(qᵀ W_s p_i),  o = Σ α_i p_i,  P(a) = softmax of W_a o over the passage's entities."""

    def __init__(self, words: int, settings: ReaderSettings) -> None:
        super().__init__()
        size = 2 * settings.hidden_size
        self.encoder = Encoder(words, settings)
        self.W_s = nn.Linear(size, size, bias=False)
        self.W_a = EntityOutput(size)

    def start_matched(self) -> None:
        nn.init.eye_(self.W_s.weight)

    def forward(self, batch: ReaderBatch) -> Tensor:
        D, Q = self.encoder(batch)
        q = final_states(Q, batch.questions.mask)
        alpha = masked_softmax(dot(D, self.W_s(q)), batch.passage_mask, dim=1)
        o = weighted_sum(D, alpha)
        return self.W_a.choose(o, batch.in_passage)
