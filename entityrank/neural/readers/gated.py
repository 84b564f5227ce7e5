"""The Gated-Attention Reader (Dhingra et al. 2017), without its character and question-word features."""

from torch import Tensor, nn

from entityrank.neural.inputs.batching import Batch
from entityrank.neural.layers.attention import dot, masked_softmax, sum_over_mentions
from entityrank.neural.layers.encoder import BiRNN, Encoder, state_at
from entityrank.neural.settings import Settings

HOPS = 3


def gate(D: Tensor, Q: Tensor, question_mask: Tensor) -> Tensor:
    """D ⊙ (softmax over the question of D Qᵀ) Q"""
    return D * (masked_softmax(D @ Q.mT, question_mask[:, None, :], dim=2) @ Q)


class Hop(nn.Module):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.passage = BiRNN(2 * settings.hidden_size, settings)
        self.question = BiRNN(settings.embedding_size, settings)


class GatedReader(nn.Module):
    """Each hop reads the gated passage afresh. The last is the AS Reader, asked by the state at the blank."""

    def __init__(self, words: int, settings: Settings) -> None:
        super().__init__()
        self.encoder = Encoder(words, settings)
        self.later_hops = nn.ModuleList(Hop(settings) for _ in range(HOPS - 1))

    def forward(self, batch: Batch) -> Tensor:
        D, Q = self.encoder(batch)
        question, mask = self.encoder.embedding(batch.questions), batch.questions.mask
        for hop in self.later_hops:
            D = hop.passage(gate(D, Q, mask), batch.passage_mask)
            Q = hop.question(question, mask)
        s = masked_softmax(dot(D, state_at(Q, batch.blank)), batch.passage_mask, dim=1)
        return sum_over_mentions(s, batch)
