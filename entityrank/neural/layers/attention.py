"""The steps that several readers take."""

import torch
from torch import Tensor, nn

from entityrank.neural.inputs.batching import Batch
from entityrank.neural.inputs.encoding import ENTITY_ROWS

IMPOSSIBLE = -70.0  # the log-probability of a candidate that the passage does not mention
MASKED = -1e30  # finite, so that a row with nothing left in it gives no NaN


def masked_softmax(scores: Tensor, mask: Tensor, dim: int) -> Tensor:
    return scores.masked_fill(~mask, MASKED).softmax(dim)


def masked_log_softmax(scores: Tensor, mask: Tensor) -> Tensor:
    return scores.masked_fill(~mask, MASKED).log_softmax(dim=-1)


def dot(states: Tensor, vector: Tensor) -> Tensor:
    """[questions, places, size] with [questions, size] gives [questions, places]."""
    return (vector[:, None, :] @ states.mT)[:, 0]


def weighted_sum(states: Tensor, weights: Tensor) -> Tensor:
    """[questions, places, size] with [questions, places] gives [questions, size]."""
    return (weights[:, None, :] @ states)[:, 0]


def sum_over_mentions(attention: Tensor, batch: Batch) -> Tensor:
    """log P(c) = log Σ s_i over the mentions i of c. A mention of several words gets their mean."""
    mentions = batch.mentions
    return sum_by_candidate(attention.gather(1, mentions.places) * mentions.shares, batch)


def sum_by_candidate(shares: Tensor, batch: Batch) -> Tensor:
    """From a probability for each token of each mention, the log of each candidate's sum."""
    sums = shares.new_zeros(batch.in_passage.shape).scatter_add(1, batch.mentions.candidates, shares)
    return torch.where(batch.in_passage, (sums + 1e-30).log(), IMPOSSIBLE)


class EntityOutput(nn.Linear):
    """A softmax of W_a o over the passage's entities, with a row of W_a for each entity number."""

    def __init__(self, size: int) -> None:
        super().__init__(size, ENTITY_ROWS, bias=False)

    def choose(self, vector: Tensor, in_passage: Tensor) -> Tensor:
        numbers = torch.arange(in_passage.shape[1], device=vector.device) % ENTITY_ROWS
        scores = masked_log_softmax(vector @ self.weight[numbers].T, in_passage)
        return torch.where(in_passage, scores, IMPOSSIBLE)
