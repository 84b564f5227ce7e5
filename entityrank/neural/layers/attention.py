"""The steps that several readers take. Each reader ends in its candidates' log-probabilities."""

import torch
from torch import Tensor, nn

from entityrank.neural.inputs.batching import Batch
from entityrank.neural.inputs.dataset import ENTITY_ROWS

IMPOSSIBLE = -70.0  # the log-probability of a candidate that the passage does not mention
_MASKED = -1e30  # finite, so that a row with nothing left in it gives no NaN


def masked_softmax(scores: Tensor, mask: Tensor, dim: int) -> Tensor:
    return scores.masked_fill(~mask, _MASKED).softmax(dim)


def dot(states: Tensor, vector: Tensor) -> Tensor:
    """[questions, places, size] with [questions, size] gives [questions, places]."""
    return (vector[:, None, :] @ states.mT)[:, 0]


def weighted_sum(states: Tensor, weights: Tensor) -> Tensor:
    """[questions, places, size] with [questions, places] gives [questions, size]."""
    return (weights[:, None, :] @ states)[:, 0]


def sum_over_mentions(attention: Tensor, batch: Batch) -> Tensor:
    """log P(c) = log Σ s_i over the mentions i of c. A mention of several words gets their mean."""
    shares = attention.gather(1, batch.mention_places) * batch.mention_shares
    sums = shares.new_zeros(batch.in_passage.shape).scatter_add(1, batch.mention_candidates, shares)
    return torch.where(batch.in_passage, (sums + 1e-30).log(), IMPOSSIBLE)


class EntityOutput(nn.Linear):
    """A softmax of W_a o over the passage's entities, with a row of W_a for each entity number."""

    def __init__(self, size: int) -> None:
        super().__init__(size, ENTITY_ROWS, bias=False)

    def choose(self, vector: Tensor, in_passage: Tensor) -> Tensor:
        numbers = torch.arange(in_passage.shape[1], device=vector.device) % ENTITY_ROWS
        scores = (vector @ self.weight[numbers].T).masked_fill(~in_passage, _MASKED).log_softmax(dim=1)
        return torch.where(in_passage, scores, IMPOSSIBLE)
