"""The two kinds of reader: what each returns, what it learns from, and when it is right."""

import torch
from torch import Tensor, nn

from entityrank.neural.batches import ReaderBatch
from entityrank.neural.layers import best_spans


class ClozeReader(nn.Module):
    """`forward` gives the candidates' log-probabilities, as [questions, candidates]."""

    def losses(self, batch: ReaderBatch) -> Tensor:
        return candidate_losses(self(batch), batch.right)

    def is_right(self, batch: ReaderBatch) -> Tensor:
        return batch.right.gather(1, self(batch).argmax(dim=1, keepdim=True))[:, 0]


class SpanReader(nn.Module):
    """`forward` gives the places' log-probabilities of starting and ending the answer, as [questions, 2, places]."""

    def losses(self, batch: ReaderBatch) -> Tensor:
        return span_losses(self(batch), batch.answers)

    def is_right(self, batch: ReaderBatch) -> Tensor:
        return (best_spans(self(batch), 1) == batch.answers).all(dim=2).any(dim=1)


def candidate_losses(scores: Tensor, right: Tensor) -> Tensor:
    """-log Σ P(c) over the right candidates c."""
    return -scores.masked_fill(~right, -torch.inf).logsumexp(dim=1)


def span_losses(bounds: Tensor, answers: Tensor) -> Tensor:
    """-log Σ P(start) P(end) over the places where an answer occurs."""
    return candidate_losses(bounds.gather(2, answers.mT.clamp(min=0)).sum(dim=1), answers[:, :, 0] >= 0)
