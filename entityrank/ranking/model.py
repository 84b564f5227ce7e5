"""A trained model, its file, and its use as a scorer. `EntityRanker` adds fitting, and with it scikit-learn."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from entityrank._runtime.archive import reading_members, write_members
from entityrank.data.example import Example
from entityrank.data.ranking import Ranking
from entityrank.errors import InputError
from entityrank.features.featurizer import Featurizer, Rows, featurizer_from, featurizer_members
from entityrank.features.rows import LabelledRows
from entityrank.ranking.abstention import NoAnswer
from entityrank.ranking.learners import Learner, fit_learner, fit_temperature, learner_from
from entityrank.ranking.scorer import Scorer, ranking_of
from entityrank.ranking.settings import Settings
from entityrank.text.parser import load_parser


@dataclass(frozen=True, eq=False)
class Model:
    """A softmax of the learner's scores, divided by `temperature`, gives calibrated probabilities."""

    featurizer: Featurizer
    learner: Learner
    temperature: float
    settings: Settings
    questions: int  # those that it learnt from
    no_answer: NoAnswer | None = None

    @classmethod
    def fit(
        cls, featurizer: Featurizer, training: LabelledRows, validation: LabelledRows, settings: Settings
    ) -> "Model":
        """Both sets must be `instructive`."""
        learner = fit_learner(training, validation, settings)
        calibration = validation if len(validation.sizes) else training
        temperature = fit_temperature(learner.score(calibration.matrix), calibration)
        return cls(featurizer.without_folds(), learner, temperature, settings, len(training.sizes))

    def rank(self, examples: Sequence[Example], rows: Sequence[Rows]) -> list[Ranking]:
        contested = [each.matrix for each in rows if len(each.matrix)]
        scores = self.learner.score(np.concatenate(contested)) if contested else np.zeros(0)
        rankings, start = [], 0
        for example, (candidates, matrix, margins) in zip(examples, rows, strict=True):
            own = scores[start : start + len(matrix)]
            start += len(matrix)
            if len(margins):
                own = np.concatenate([own, own.min() - self.temperature * margins])
            rankings.append(ranking_of(example.id, candidates, own, self.temperature))
        return rankings

    def write(self, path: str | Path) -> None:
        if any(map(callable, self.settings.lightgbm_params.values())):
            raise InputError("a model file cannot hold a function of lightgbm_params; use joblib.dump")
        settings = {name: value for name, value in vars(self.settings).items() if name != "jobs"}
        description = {"temperature": self.temperature, "settings": settings, "questions": self.questions}
        members = {"model.json": description, **self.learner.members()}
        if self.no_answer:
            members["no_answer.json"] = self.no_answer.to_record()
        write_members(path, "model", members | featurizer_members(self.featurizer))

    @classmethod
    def read(cls, path: str | Path) -> "Model":
        with reading_members(path, "model") as members:
            description = members["model.json"]
            settings = Settings(**description["settings"])
            return cls(
                featurizer_from(members),
                learner_from(members, settings),
                description["temperature"],
                settings,
                description["questions"],
                NoAnswer.from_record(members["no_answer.json"]) if "no_answer.json" in members else None,
            )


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
