"""The memory network with window memories (Hill et al. 2016), with one hop."""

import torch
from torch import Tensor, nn

from entityrank.neural.batches import ReaderBatch, Texts
from entityrank.neural.layers import (
    Embedding,
    EntityOutput,
    dot,
    masked_log_softmax,
    sum_by_candidate,
    weighted_sum,
)
from entityrank.neural.readers.base import ClozeReader
from entityrank.neural.settings import ReaderSettings


class MemoryNetwork(ClozeReader):
    """s_i is the window around mention i, and q that around the blank.  α = softmax(A(s_i)ᵀ A(q) + τ i).

    With self-supervision, P(c) = Σ α_i over the mentions of c, and training raises the answer's best window alone.
    Without it, P = softmax(U (H A(q) + Σ α_i B(s_i))).

    A(s) = Σ_j A_j ⊙ embedding(s_j), and B likewise. The paper has a whole dictionary for each position j.
    """

    def __init__(self, words: int, settings: ReaderSettings) -> None:
        super().__init__()
        size, reach = settings.embedding_size, settings.window // 2
        self.self_supervision = settings.self_supervision
        self.register_buffer("offsets", torch.arange(-reach, reach + 1), persistent=False)
        self.embedding = Embedding(words, settings)
        self.dropout = nn.Dropout(settings.dropout)
        nearness = (1 + self.offsets.abs()[:, None]) ** -0.5
        self.A = nn.Parameter(4 / size**0.5 * nearness * (1 + 0.5 * torch.randn(len(nearness), size)))
        self.tau = nn.Parameter(torch.zeros(()))
        if not self.self_supervision:
            self.B = nn.Parameter((self.offsets == 0).float()[:, None].repeat(1, size))
            self.H = nn.Linear(size, size, bias=False)
            self.U = EntityOutput(size)

    def start_matched(self) -> None:
        if not self.self_supervision:  # a window then votes for the entity at its centre
            self.U.weight.copy_(self.embedding.entities.weight[1:])

    def windows(self, texts: Texts, centres: Tensor) -> Tensor:
        """[texts, centres, positions, size], with zeros beyond the ends of the text."""
        places = (centres[:, :, None] + self.offsets).flatten(1)
        is_inside = (places >= 0) & (places < texts.mask.sum(dim=1, keepdim=True))
        words, entities = (each.gather(1, places * is_inside) for each in (texts.words, texts.entities))
        vectors = self.embedding(texts._replace(words=words, entities=entities)) * is_inside[:, :, None]
        return self.dropout(vectors).unflatten(1, (-1, len(self.offsets)))

    def attend(self, batch: ReaderBatch) -> tuple[Tensor, Tensor, Tensor]:
        """log α, A(q) and each passage's windows. A mention of several words has a share of a window for each."""
        s = self.windows(batch.passages, batch.passage_mentions.places)
        q = (self.windows(batch.questions, batch.blank[:, None])[:, 0] * self.A).sum(dim=1)
        c, shares = (s * self.A).sum(dim=2).index_select(0, batch.passage_of), batch.mentions.shares
        time = (
            shares.cumsum(dim=1) - shares
        ) / 10  # so that a step of τ is about as large as any other weight's
        return masked_log_softmax(dot(c, q) + self.tau * time + shares.log(), shares > 0), q, s

    def forward(self, batch: ReaderBatch) -> Tensor:
        log_alpha, q, s = self.attend(batch)
        if self.self_supervision:
            return sum_by_candidate(log_alpha.exp(), batch)
        m = (s * self.B).sum(dim=2).index_select(0, batch.passage_of)
        return self.U.choose(self.H(q) + weighted_sum(m, log_alpha.exp()), batch.in_passage)

    def losses(self, batch: ReaderBatch) -> Tensor:
        if not self.self_supervision:
            return super().losses(batch)
        supports = batch.right.gather(1, batch.mentions.candidates)
        return -self.attend(batch)[0].masked_fill(~supports, -torch.inf).amax(dim=1)
