"""The Consensus Attention Sum Reader (Cui et al. 2016)."""

from torch import Tensor

from entityrank.neural.batches import ReaderBatch
from entityrank.neural.layers import Encoder, masked_softmax, sum_over_mentions
from entityrank.neural.readers.base import ClozeReader
from entityrank.neural.settings import ReaderSettings


def merge_attentions(alpha: Tensor, question_mask: Tensor, merge: str) -> Tensor:
    """One attention from `alpha`, [questions, question words, places], by their sum, mean or maximum."""
    alpha = alpha * question_mask[:, :, None]
    if merge == "max":
        return alpha.amax(dim=1)
    return alpha.sum(dim=1) / (question_mask.sum(dim=1, keepdim=True) if merge == "mean" else 1)


class ConsensusReader(ClozeReader):
    """α(t) = softmax(D Q_t) for each question word t,  s = softmax(merge(α(1), α(2), …)),  then as the AS Reader.

    With the normalisation `total`, s ∝ merge(…) instead, as in the first author's worked example. A mean or maximum
    needs that: it is at most 1, so after a softmax no place could weigh more than e times another.
    """

    def __init__(self, words: int, settings: ReaderSettings) -> None:
        super().__init__()
        self.encoder = Encoder(words, settings)
        self.merge, self.normalisation = settings.merge, settings.normalisation

    def forward(self, batch: ReaderBatch) -> Tensor:
        D, Q = self.encoder(batch)
        alpha = masked_softmax(Q @ D.mT, batch.passage_mask[:, None, :], dim=2)
        s = merge_attentions(alpha, batch.questions.mask, self.merge)
        if self.normalisation == "softmax":
            return sum_over_mentions(masked_softmax(s, batch.passage_mask, dim=1), batch)
        return sum_over_mentions(s / s.sum(dim=1, keepdim=True), batch)
