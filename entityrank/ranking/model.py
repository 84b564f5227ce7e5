"""A trained model, its file, and its use as a scorer. `EntityRanker` adds fitting, and with it scikit-learn."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from entityrank._runtime.archive import reading_members, write_members
from entityrank.data.example import Example
from entityrank.data.ranking import Ranking
from entityrank.data.splits import FOLDS, fold_of
from entityrank.errors import InputError
from entityrank.features.featurizer import Featurizer, Rows, featurizer_from, featurizer_members
from entityrank.features.rows import LabelledRows
from entityrank.ranking.abstention import NoAnswer
from entityrank.ranking.learners import Learner, fit_learner, fit_temperature, learner_from
from entityrank.ranking.none_of_these import Contest, NoneOfThese, contest_features
from entityrank.ranking.scorer import Scorer, ranking_of
from entityrank.ranking.settings import Settings
from entityrank.text.parser import load_parser

_ENOUGH_HELD_OUT = 2000


@dataclass(frozen=True, eq=False)
class Model:
    """A softmax of the learner's scores, divided by `temperature`, gives calibrated probabilities.

    `no_answer` tells `ask` whether any text says. `none_of_these` makes every ranking free to abstain.
    """

    featurizer: Featurizer
    learner: Learner
    temperature: float
    settings: Settings
    questions: int  # those that it learnt from
    no_answer: NoAnswer | None = None
    none_of_these: NoneOfThese | None = None

    @classmethod
    def fit(
        cls, featurizer: Featurizer, training: LabelledRows, validation: LabelledRows, settings: Settings
    ) -> "Model":
        lessons, checks = training.instructive(), validation.instructive()
        learner = fit_learner(lessons, checks, settings)
        calibration = checks if len(checks.sizes) else lessons
        temperature = fit_temperature(learner.score(calibration.matrix), calibration)
        model = cls(featurizer.without_folds(), learner, temperature, settings, len(lessons.sizes))
        if not any(
            part.unanswerable is not None and part.unanswerable.any() for part in (training, validation)
        ):
            return model
        return replace(
            model, none_of_these=NoneOfThese.fit(list(model._unseen_contests(training, validation)))
        )

    def contests(self, questions: LabelledRows) -> Iterator[Contest]:
        """The questions must be `decided`."""
        if questions.unanswerable is None or not len(questions.sizes):
            return
        scores = self.learner.score(questions.matrix) / self.temperature
        for start, size, unanswerable, group in zip(
            questions.starts, questions.sizes, questions.unanswerable, questions.groups, strict=True
        ):
            own = slice(start, start + size)
            features = contest_features(
                scores[own], questions.matrix[own], self.featurizer.feature_set.columns
            )
            yield Contest(
                features, bool(unanswerable), bool(questions.labels[own][scores[own].argmax()]), group
            )

    def _unseen_contests(self, training: LabelledRows, validation: LabelledRows) -> Iterator[Contest]:
        """The held-out questions; and if those are few, each training fold by a learner that lacks it."""
        yield from self.contests(validation)
        if len(validation.sizes) < _ENOUGH_HELD_OUT:
            folds, checks = np.array(list(map(fold_of, training.groups))), validation.instructive()
            for fold in range(FOLDS):
                with suppress(InputError):  # too few questions are left to learn from
                    learner = fit_learner(training.select(folds != fold).instructive(), checks, self.settings)
                    yield from replace(self, learner=learner).contests(training.select(folds == fold))

    def rank(
        self, examples: Sequence[Example], rows: Sequence[Rows], *, may_abstain: bool = True
    ) -> list[Ranking]:
        contested = [each.matrix for each in rows if len(each.matrix)]
        scores = self.learner.score(np.concatenate(contested)) if contested else np.zeros(0)
        rankings, start = [], 0
        for example, (candidates, matrix, margins) in zip(examples, rows, strict=True):
            own = scores[start : start + len(matrix)]
            start += len(matrix)
            every = np.concatenate([own, own.min() - self.temperature * margins]) if len(margins) else own
            ranking = ranking_of(example.id, candidates, every, self.temperature)
            if may_abstain and (none := self.none_of_these):
                columns = self.featurizer.feature_set.columns
                chance = (
                    none.probability(contest_features(own / self.temperature, matrix, columns))
                    if len(own)
                    else 1.0
                )
                ranking = replace(ranking, no_answer_probability=chance, abstains=chance > none.threshold)
            rankings.append(ranking)
        return rankings

    def write(self, path: str | Path) -> None:
        if any(map(callable, self.settings.lightgbm_params.values())):
            raise InputError("a model file cannot hold a function of lightgbm_params; use joblib.dump")
        settings = {name: value for name, value in vars(self.settings).items() if name != "jobs"}
        description = {"temperature": self.temperature, "settings": settings, "questions": self.questions}
        members = {"model.json": description, **self.learner.members()}
        if self.no_answer:
            members["no_answer.json"] = self.no_answer.to_record()
        if self.none_of_these:
            members["none_of_these.json"] = self.none_of_these.to_record()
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
                NoneOfThese.from_record(members["none_of_these.json"])
                if "none_of_these.json" in members
                else None,
            )


class ModelScorer(Scorer):
    model_: Model

    def rank_batch(self, examples: Sequence[Example]) -> list[Ranking]:
        model = self._ready_model()
        return model.rank(examples, model.featurizer.featurize(examples))

    def warm_up(self, example: Example) -> None:
        super().warm_up(example)
        if any(declaration.parses for declaration in self.model_.featurizer.feature_set.declarations):
            load_parser(self.model_.featurizer.pipeline)

    def _ready_model(self) -> Model:
        return self.model_


def read_scorer(path: Path) -> ModelScorer:
    stored, scorer = Model.read(path), ModelScorer()
    scorer.model_ = replace(stored, featurizer=stored.featurizer.ready_to_run(None, None, path.stem))
    return scorer
