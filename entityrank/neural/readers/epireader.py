"""The EpiReader (Trischler et al. 2016)."""

import torch
from torch import Tensor, nn

from entityrank.neural.batches import ReaderBatch
from entityrank.neural.dataset import SHAPES
from entityrank.neural.layers import IMPOSSIBLE, MASKED, masked_log_softmax, state_at
from entityrank.neural.readers.attention_sum import AttentionSumReader
from entityrank.neural.readers.base import ClozeReader, candidate_losses
from entityrank.neural.settings import ReaderSettings

PROPOSALS, FILTERS, WIDTH = 5, 32, 3
MARGIN_WEIGHT = 50


class EpiReader(ClozeReader):
    """The extractor, an AS Reader, proposes k with p_k. Hypothesis H_k is the question with k in its blank.

    M_k gives each word's product with k, and its greatest with a question word. For sentence S_i,
    r_S = max relu(F_S * [S_i; M_k]),  r_H = max relu(F_H * H_k),  x_i = [r_Sᵀ R r_H; r_S; r_H];
    e = softmax over k of w GRU(x_1, x_2, …),  π_k ∝ e_k p_k.

    F_S runs along the whole passage, so at a sentence's edge it sees a word of the next.
    """

    def __init__(self, words: int, settings: ReaderSettings) -> None:
        super().__init__()
        self.margin = settings.margin
        self.extractor = AttentionSumReader(words, settings)
        # F_S is F_words and F_matches, so that the words are convolved once for all questions and proposals.
        self.F_words, self.F_H = (nn.Linear(WIDTH * settings.embedding_size, FILTERS) for _ in range(2))
        self.F_matches = nn.Linear(WIDTH * 2, FILTERS, bias=False)
        self.R = nn.Linear(FILTERS, FILTERS, bias=False)
        self.evidence = nn.GRU(1 + 2 * FILTERS, FILTERS, batch_first=True)
        self.w = nn.Linear(FILTERS, 1, bias=False)

    def forward(self, batch: ReaderBatch) -> Tensor:
        log_p = self.extractor(batch)
        proposals = log_p.topk(min(PROPOSALS, log_p.shape[1])).indices
        log_e = self.reason(batch, proposals)
        # The other candidates get the least evidence of any proposal, so they follow in the extractor's order.
        least = log_e.masked_fill(~batch.in_passage.gather(1, proposals), 0).amin(dim=1, keepdim=True)
        scores = log_p + least.expand_as(log_p).scatter(1, proposals, log_e)
        return torch.where(batch.in_passage, masked_log_softmax(scores, batch.in_passage), IMPOSSIBLE)

    def losses(self, batch: ReaderBatch) -> Tensor:
        """-log p of the answer, which is always proposed; plus the paper's margin loss on π, or else -log π."""
        log_p, right = self.extractor(batch), batch.right & batch.in_passage
        proposals = log_p.masked_fill(right, 1).topk(min(PROPOSALS, log_p.shape[1])).indices
        log_pi = (log_p.gather(1, proposals) + self.reason(batch, proposals)).log_softmax(dim=1)
        is_right = right.gather(1, proposals)
        reasoner = candidate_losses(log_pi, is_right)
        if self.margin:
            is_wrong = batch.in_passage.gather(1, proposals) & ~is_right
            margins = (self.margin - (-reasoner).exp()[:, None] + log_pi.exp()).relu()
            reasoner = MARGIN_WEIGHT * (margins * is_wrong).sum(dim=1)
        return candidate_losses(log_p, right) + reasoner

    def reason(self, batch: ReaderBatch, proposals: Tensor) -> Tensor:
        """log e, as [questions, proposals]."""
        embedding, mentions, asked = self.extractor.encoder.embedding, batch.mentions, batch.questions.mask
        passages = embedding(batch.passages) * batch.passages.mask[:, :, None]
        S, Q = passages.index_select(0, batch.passage_of), embedding(batch.questions) * asked[:, :, None]
        is_own = (mentions.candidates[:, None] == proposals[:, :, None]) * mentions.shares[:, None]
        mentioned = S.gather(1, mentions.places[:, :, None].expand(-1, -1, S.shape[2]))
        K = is_own @ mentioned / is_own.sum(dim=2, keepdim=True).clamp(min=1)

        is_blank = torch.arange(asked.shape[1], device=asked.device) == batch.blank[:, None]
        H = torch.where(is_blank[:, None, :, None], K[:, :, None], Q[:, None])
        r_H = (self.F_H(_windows(H)).relu() * asked[:, None, :, None]).amax(dim=2)

        best_match = (Q @ S.mT).masked_fill(~asked[:, :, None], MASKED).amax(dim=1, keepdim=True)
        M = torch.stack(torch.broadcast_tensors(K @ S.mT, best_match), dim=3)
        words = self.F_words(_windows(passages)).index_select(0, batch.passage_of)
        r_S, sentences = _greatest_by_sentence(words[:, None] + self.F_matches(_windows(M)), batch)

        r_H = r_H[:, :, None].expand_as(r_S)
        x = torch.cat([(r_S * self.R(r_H)).sum(dim=3, keepdim=True), r_S, r_H], dim=3)
        last = state_at(
            self.evidence(x.flatten(0, 1))[0], (sentences[:, None] - 1).expand_as(proposals).flatten()
        )
        return masked_log_softmax(self.w(last).view_as(proposals), batch.in_passage.gather(1, proposals))


def _windows(vectors: Tensor) -> Tensor:
    """[…, places, size] to […, places, WIDTH * size]: each place with its neighbours."""
    padded, places = nn.functional.pad(vectors, (0, 0, WIDTH // 2, WIDTH // 2)), vectors.shape[-2]
    return torch.cat([padded[..., start : start + places, :] for start in range(WIDTH)], dim=-1)


def _greatest_by_sentence(values: Tensor, batch: ReaderBatch) -> tuple[Tensor, Tensor]:
    """[questions, proposals, places, filters] to max relu over each sentence; and the number of sentences."""
    mask, ends = (
        batch.passage_mask,
        (batch.passages.shapes == SHAPES.index("full_stop"))[batch.passage_of].long(),
    )
    numbers = (ends.cumsum(dim=1) - ends) * mask
    sentences = numbers.amax(dim=1) + 1
    most = int(sentences.max())  # padding goes to a spare sentence, after these
    index = numbers.masked_fill(~mask, most)[:, None, :, None].expand_as(values)
    greatest = values.new_zeros(*values.shape[:2], most + 1, FILTERS).scatter_reduce(2, index, values, "amax")
    return greatest[:, :, :most], sentences
