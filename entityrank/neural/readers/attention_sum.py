"""The Attention Sum Reader (Kadlec et al. 2016)."""

from torch import Tensor

from entityrank.neural.batches import ReaderBatch
from entityrank.neural.layers import Encoder, dot, final_states, masked_softmax, sum_over_mentions
from entityrank.neural.readers.base import ClozeReader
from entityrank.neural.settings import ReaderSettings


class AttentionSumReader(ClozeReader):
    """s = softmax(D q),  P(c) = Σ s_i over the mentions i of c."""

    def __init__(self, words: int, settings: ReaderSettings) -> None:
        super().__init__()
        self.encoder = Encoder(words, settings)

    def forward(self, batch: ReaderBatch) -> Tensor:
        D, Q = self.encoder(batch)
        q = final_states(Q, batch.questions.mask)
        s = masked_softmax(dot(D, q), batch.passage_mask, dim=1)
        return sum_over_mentions(s, batch)
