"""The Attention-over-Attention Reader (Cui et al. 2017)."""

from torch import Tensor

from entityrank.neural.batches import ReaderBatch
from entityrank.neural.layers import Encoder, masked_softmax, sum_over_mentions, weighted_sum
from entityrank.neural.readers.base import ClozeReader
from entityrank.neural.settings import ReaderSettings


def attend_over_attention(M: Tensor, passage_mask: Tensor, question_mask: Tensor) -> Tensor:
    """From the matching scores `M`, [questions, question words, places], to an attention over the places."""
    alpha = masked_softmax(M, passage_mask[:, None, :], dim=2)
    betas = masked_softmax(M, question_mask[:, :, None], dim=1)
    beta = weighted_sum(betas.mT, passage_mask / passage_mask.sum(dim=1, keepdim=True).to(M.dtype))
    return weigh_attentions(alpha, beta)


def weigh_attentions(alpha: Tensor, beta: Tensor) -> Tensor:
    """s = αᵀ β: each question word's attention over the places, weighted by that word's importance."""
    return weighted_sum(alpha, beta)


class AttentionOverAttentionReader(ClozeReader):
    """M = Q Dᵀ,  α = softmax over the passage,  β = mean of the softmaxes over the question,  s = αᵀ β."""

    def __init__(self, words: int, settings: ReaderSettings) -> None:
        super().__init__()
        self.encoder = Encoder(words, settings)

    def forward(self, batch: ReaderBatch) -> Tensor:
        D, Q = self.encoder(batch)
        s = attend_over_attention(Q @ D.mT, batch.passage_mask, batch.questions.mask)
        return sum_over_mentions(s, batch)
