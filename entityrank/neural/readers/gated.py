"""The Gated-Attention Reader (Dhingra et al. 2017), without its character embeddings."""

import torch
from torch import Tensor, nn

from entityrank.neural.batches import ReaderBatch
from entityrank.neural.layers import BiRNN, Encoder, dot, masked_softmax, state_at, sum_over_mentions
from entityrank.neural.readers.base import ClozeReader
from entityrank.neural.settings import ReaderSettings

HOPS = 3


def gate(D: Tensor, Q: Tensor, question_mask: Tensor) -> Tensor:
    """D ⊙ (softmax over the question of D Qᵀ) Q"""
    return D * (masked_softmax(D @ Q.mT, question_mask[:, None, :], dim=2) @ Q)


class Hop(nn.Module):
    def __init__(self, settings: ReaderSettings, has_flag: bool) -> None:
        super().__init__()
        self.has_flag = has_flag
        self.passage = BiRNN(2 * settings.hidden_size + has_flag, settings)
        self.question = BiRNN(settings.embedding_size, settings)


class GatedReader(ClozeReader):
    """Each hop reads the gated passage afresh. The last is the AS Reader, asked by the state at the blank.

    With `word_in_question`, the last hop also reads whether each word is in the question: the paper's qe-comm.
    """

    def __init__(self, words: int, settings: ReaderSettings) -> None:
        super().__init__()
        self.encoder = Encoder(words, settings)
        self.later_hops = nn.ModuleList(
            Hop(settings, settings.word_in_question and hop == HOPS) for hop in range(2, HOPS + 1)
        )

    def forward(self, batch: ReaderBatch) -> Tensor:
        D, Q = self.encoder(batch)
        question, mask = self.encoder.embedding(batch.questions), batch.questions.mask
        for hop in self.later_hops:
            X = gate(D, Q, mask)
            if hop.has_flag:
                X = torch.cat([X, batch.shared_words().any(dim=2, keepdim=True).to(X.dtype)], dim=2)
            D = hop.passage(X, batch.passage_mask, batch.passage_lengths)
            Q = hop.question(question, mask, batch.questions.lengths)
        s = masked_softmax(dot(D, state_at(Q, batch.blank)), batch.passage_mask, dim=1)
        return sum_over_mentions(s, batch)
