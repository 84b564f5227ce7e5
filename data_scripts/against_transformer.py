"""The model `news` against DistilBERT, on one core: against_transformer.py QUESTIONS COUNT.

Both choose among the candidates that `news` finds. DistilBERT was trained on SQuAD and is not tuned.
"""

import sys
import time
from collections.abc import Sequence
from random import Random

import numpy as np
import torch

from benchmarks.peers import load_transformer, windows_of
from entityrank import EntityRanker, Evaluation, Example, Ranking, evaluate, read_examples
from entityrank.analysis.intervals import paired_difference
from entityrank.data.example import PLACEHOLDER
from entityrank.learners.scorer import Scorer, ranking_of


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


def timed(scorer: Scorer, examples: Sequence[Example]) -> tuple[Evaluation, float]:
    scorer.rank(examples[:1])
    start = time.process_time()
    return evaluate(scorer, examples), time.process_time() - start


def main(source: str, count: str) -> None:
    torch.set_num_threads(1)
    examples = Random(0).sample(list(read_examples(source)), int(count))
    news = EntityRanker.load("news")
    ours, our_seconds = timed(news, examples)
    theirs, their_seconds = timed(SpanReader(examples, news.rank(examples)), examples)
    for name, result, seconds in (("news", ours, our_seconds), ("DistilBERT", theirs, their_seconds)):
        print(name, result, f"{1000 * seconds / len(examples):.0f} CPU ms a question")
    right = [[outcome.rank == 1 for outcome in result.outcomes] for result in (ours, theirs)]
    print(paired_difference(right[0], right[1], [outcome.passage for outcome in ours.outcomes]))
    print(f"news is {their_seconds / our_seconds:.0f} times as fast")


if __name__ == "__main__":
    main(*sys.argv[1:])
