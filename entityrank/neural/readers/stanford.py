"""The Stanford Attentive Reader (Chen, Bolton and Manning 2016)."""

from torch import Tensor, nn

from entityrank.neural.batches import ReaderBatch
from entityrank.neural.layers import (
    Encoder,
    EntityOutput,
    final_states,
    masked_softmax,
    sum_over_mentions,
    times_own_passage,
)
from entityrank.neural.readers.base import ClozeReader, candidate_losses
from entityrank.neural.settings import ReaderSettings


class StanfordReader(ClozeReader):
    """α_i = softmax_i(qᵀ W_s p_i),  o = Σ α_i p_i,  P(a) = softmax of W_a o over the passage's entities.

    With `guided_attention`, which the paper lacks, training also asks α to lie on the answer's mentions.
    """

    def __init__(self, words: int, settings: ReaderSettings) -> None:
        super().__init__()
        size = 2 * settings.hidden_size
        self.encoder = Encoder(words, settings)
        self.W_s = nn.Linear(size, size, bias=False)
        self.W_a = EntityOutput(size)
        self.is_guided = settings.guided_attention

    def start_matched(self) -> None:
        nn.init.eye_(self.W_s.weight)

    def forward(self, batch: ReaderBatch) -> Tensor:
        return self._read(batch)[0]

    def losses(self, batch: ReaderBatch) -> Tensor:
        scores, alpha = self._read(batch)
        losses = candidate_losses(scores, batch.right)
        if self.is_guided:
            return (losses + candidate_losses(sum_over_mentions(alpha, batch), batch.right)) / 2
        return losses

    def _read(self, batch: ReaderBatch) -> tuple[Tensor, Tensor]:
        P, Q = self.encoder.texts(batch)
        q = final_states(Q, batch.questions.mask)
        alpha = masked_softmax(times_own_passage(self.W_s(q), P.mT, batch), batch.passage_mask, dim=1)
        o = times_own_passage(alpha, P, batch)
        return self.W_a.choose(o, batch.in_passage), alpha
