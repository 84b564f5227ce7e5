"""From the log-probabilities of each place as start and as end, to spans."""

from collections import defaultdict

import numpy as np
import torch
from torch import Tensor, nn

from entityrank.data.example import Candidate, Example, Span
from entityrank.data.ranking import Phrase
from entityrank.neural.inputs.spans import Words
from entityrank.neural.layers.attention import IMPOSSIBLE, MASKED

LONGEST_SPAN = 30  # words
_MOST_SPANS = 100


def best_spans(bounds: Tensor, count: int) -> Tensor:
    """[questions, 2, places] to [questions, count, 2]: the first and last places with most P(start) P(end)."""
    starts, ends = bounds.unbind(dim=1)
    ends = nn.functional.pad(ends, (0, LONGEST_SPAN - 1), value=MASKED).unfold(1, LONGEST_SPAN, 1)
    best = (starts[:, :, None] + ends).flatten(1).topk(count).indices
    first = best // LONGEST_SPAN
    return torch.stack([first, first + best % LONGEST_SPAN], dim=2)


def scored_spans(example: Example, bounds: Tensor) -> tuple[list[Candidate], np.ndarray]:
    """The question's own candidates, or else the best spans, with log Σ P(start) P(end) over their mentions."""
    passage = Words.of(example)
    starts, ends = bounds.double().numpy()
    if example.candidates is None:
        found = _phrases(passage, bounds[:, : len(passage.words)])
    else:
        found = {candidate: passage.mentions(candidate) for candidate in example.candidates}
    candidates = sorted(found, key=lambda each: (not found[each], min(found[each], default=()), each.name))
    scores = [
        np.logaddexp.reduce([IMPOSSIBLE, *(starts[first] + ends[last] for first, last in found[candidate])])
        for candidate in candidates
    ]
    return candidates, np.array(scores, np.float64)


def _phrases(passage: Words, bounds: Tensor) -> dict[Candidate, list[Span]]:
    """Spans that are spelt alike are one phrase, whose first mention is its best."""
    size, spans = len(passage.words), defaultdict[str, list[Span]](list)
    for first, last in best_spans(bounds[None], min(_MOST_SPANS, size * LONGEST_SPAN))[0].tolist():
        if last < size:
            spans[passage.text[passage.starts[first] : passage.ends[last]]].append((first, last))
    return {
        Phrase(name, mentions=tuple((passage.starts[first], passage.ends[last]) for first, last in own)): own
        for name, own in spans.items()
    }
