"""Compare a model with its own first stage, the mention model: first_stage.py MODEL QUESTIONS..."""

import sys
from collections.abc import Sequence

import numpy as np

from entityrank import EntityRanker, Example, Ranking, compare, read_examples
from entityrank.features.featurizer import Featurizer
from entityrank.first_stage.mention.model import MentionStage
from entityrank.ranking.scorer import Scorer, ranking_of
from entityrank.text.parser import Parser


class FirstStage(Scorer):
    def __init__(self, featurizer: Featurizer) -> None:
        self.featurizer = featurizer

    def rank_batch(self, examples: Sequence[Example]) -> list[Ranking]:
        cases = self.featurizer.cases(examples, Parser(self.featurizer.pipeline))
        return [
            ranking_of(example.id, case.candidates, MentionStage().log_probabilities(case).astype(np.float64))
            for example, case in zip(examples, cases, strict=True)
        ]


def main(model: str, *sources: str) -> None:
    ranker = EntityRanker.load(model)
    for source in sources:
        print(
            compare(
                {"first stage": FirstStage(ranker.model_.featurizer), model: ranker}, read_examples(source)
            )
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
