"""The model `news` against DistilBERT, on one core: against_transformer.py QUESTIONS COUNT.

Both choose among the candidates that `news` finds. DistilBERT was trained on SQuAD and is not tuned.
"""

import sys
from collections.abc import Sequence
from random import Random

import numpy as np
import torch

from benchmarks.peers import load_transformer, windows_of
from entityrank import EntityRanker, Example, Ranking, evaluate, read_examples
from entityrank.analysis.intervals import paired_difference
from entityrank.data.example import PLACEHOLDER
from entityrank.ranking.scorer import Scorer, ranking_of


class SpanReader(Scorer):
    """A candidate's score is the best sum of start and end logits over its mentions."""

    def __init__(self, examples: Sequence[Example], found: Sequence[Ranking]) -> None:
        self.candidates = {e.id: ranking.candidates for e, ranking in zip(examples, found, strict=True)}
        self.tokenizer, self.model = load_transformer()

    def warm_up(self) -> None:
        self.model(input_ids=torch.tensor([[0]]))

    def rank_batch(self, examples: Sequence[Example]) -> list[Ranking]:
        return list(map(self._rank, examples))

    def _rank(self, example: Example) -> Ranking:
        candidates = sorted(self.candidates[example.id], key=lambda candidate: candidate.mentions or ())
        windows = windows_of(self.tokenizer, example.question.replace(PLACEHOLDER, "what"), example.passage)
        scores = np.full(len(candidates), -100.0)
        for window, pieces in enumerate(windows["input_ids"]):
            with torch.inference_mode():
                logits = self.model(input_ids=torch.tensor([pieces]))
            for number, candidate in enumerate(candidates):
                for start, end in candidate.mentions or ():
                    first, last = (windows.char_to_token(window, place, 1) for place in (start, end - 1))
                    if first is not None and last is not None:
                        score = logits.start_logits[0, first] + logits.end_logits[0, last]
                        scores[number] = max(scores[number], float(score))
        return ranking_of(example.id, candidates, scores)


def main(source: str, count: str) -> None:
    torch.set_num_threads(1)
    examples = Random(0).sample(list(read_examples(source)), int(count))
    news = EntityRanker.load("news")
    ours = evaluate(news, examples)
    theirs = evaluate(SpanReader(examples, news.rank(examples)), examples)
    for name, result in (("news", ours), ("DistilBERT", theirs)):
        print(name, result)
    right = [[outcome.rank == 1 for outcome in result.outcomes] for result in (ours, theirs)]
    print(paired_difference(right[0], right[1], [outcome.passage for outcome in ours.outcomes]))
    print(f"news is {theirs.seconds / ours.seconds:.0f} times as fast")


if __name__ == "__main__":
    main(*sys.argv[1:])
