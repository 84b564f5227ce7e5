"""A trained model as a scorer. `EntityRanker` adds fitting, and with it scikit-learn, which is slow to import."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from entityrank.data.example import Example
from entityrank.data.ranking import Ranking
from entityrank.learners.model import Model
from entityrank.learners.scorer import Scorer
from entityrank.text.parsing import load_parser


class ModelScorer(Scorer):
    model_: Model

    def rank_batch(self, examples: Sequence[Example]) -> list[Ranking]:
        model = self._ready_model()
        return model.rank(examples, model.featurizer.featurize(examples))

    def warm_up(self) -> None:
        super().warm_up()
        if any(declaration.parses for declaration in self.model_.featurizer.feature_set.declarations):
            load_parser(self.model_.featurizer.pipeline)

    def _ready_model(self) -> Model:
        return self.model_


def read_scorer(path: Path) -> ModelScorer:
    stored, scorer = Model.read(path), ModelScorer()
    scorer.model_ = replace(stored, featurizer=stored.featurizer.ready_to_run(None, None, path.stem))
    return scorer
