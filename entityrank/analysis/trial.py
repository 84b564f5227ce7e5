"""One run of an ablation: fit a learner on some columns, and mark its answers."""

from collections.abc import Collection, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from entityrank.data.example import Example
from entityrank.data.ranking import judged
from entityrank.errors import InputError
from entityrank.features.diagnosis import Coverage
from entityrank.features.extractor import FeatureExtractor, featurize_all
from entityrank.features.feature_set import FeatureSet
from entityrank.features.featurizer import Featurizer
from entityrank.features.rows import Labelled, training_parts
from entityrank.features.table import FeatureTable, stored_parts
from entityrank.ranking.learners import fit_learner
from entityrank.ranking.ranker import EntityRanker
from entityrank.ranking.scorer import Scores
from entityrank.ranking.settings import Settings
from entityrank.text.arrays import Bools


class Trial(NamedTuple):
    """Rows to learn from, to stop early on, and to score. `coverage` is that of the last."""

    training: Labelled
    stopping: Labelled
    scored: Labelled
    coverage: Coverage
    feature_set: FeatureSet
    settings: Settings

    @classmethod
    def of_tables(
        cls,
        tables: Sequence[FeatureTable],
        limit: int | None,
        scored: Sequence[Example],
        ranker: EntityRanker,
        settings: Settings,
    ) -> "Trial":
        """The first `limit` training questions, and the held-out questions of the shards that hold them."""
        featurizer = tables[0].featurizer()
        needs_own = not all(template.function for template in featurizer.feature_set.templates)
        featurizer = featurizer.ready_to_run(ranker.features if needs_own else None, None, tables[0].folder)
        return cls._of(*stored_parts(tables, limit=limit), featurizer, scored, settings)

    @classmethod
    def of_questions(
        cls,
        training: Sequence[Example],
        feature_set: FeatureSet,
        scored: Sequence[Example],
        ranker: EntityRanker,
        settings: Settings,
    ) -> "Trial":
        """The seed also chooses the held-out groups, and starts the first stage."""
        extractor = FeatureExtractor(
            features=feature_set,
            validation_fraction=ranker.validation_fraction,
            pipeline=ranker.pipeline,
            random_state=settings.seed,
            n_jobs=settings.jobs,
        )
        parts = training_parts(extractor.fit_transform(training), training)
        return cls._of(*parts, extractor.featurizer_, scored, settings)

    @classmethod
    def _of(
        cls,
        training: Labelled,
        stopping: Labelled,
        featurizer: Featurizer,
        scored: Sequence[Example],
        settings: Settings,
    ) -> "Trial":
        rows = [each._rows for each in featurize_all(featurizer, scored, settings.jobs, frozenset())]
        coverage = Coverage.of(scored, (each.candidates for each in rows))
        right = [
            is_right
            for example, each in zip(scored, rows, strict=True)
            for is_right in islice(judged(example, each.candidates), len(each.matrix))
        ]
        marked = Labelled.of(scored, rows)._replace(labels=np.array(right, np.bool_))
        return cls(training, stopping, marked, coverage, featurizer.feature_set, settings)

    def right_with_all(self) -> Bools:
        learner = fit_learner(self.training, self.stopping, self.settings)
        matrix = self.scored.matrix
        return self.right_by(learner.score(matrix) if len(matrix) else np.zeros(0))

    def right_without(self, templates: Collection[str]) -> Bools:
        """Columns that teach nothing leave every candidate tied, and the earliest mention wins."""
        columns = [source not in templates for source in self.feature_set.column_templates]
        if any(columns):
            training, stopping, scored = (
                part._replace(matrix=part.matrix.compress(columns, axis=1))
                for part in (self.training, self.stopping, self.scored)
            )
            try:
                return self._replace(training=training, stopping=stopping, scored=scored).right_with_all()
            except InputError as error:
                if error.__cause__:  # LightGBM refused a setting, rather than finding no split
                    raise
        return self.right_by(np.zeros(len(self.scored.labels)))

    def right_by(self, scores: Scores) -> Bools:
        """Whether each question's best row is right. A question with no rows is wrong."""
        sizes = self.scored.sizes
        best_first = np.lexsort((-scores, np.repeat(np.arange(len(sizes)), sizes)))
        right = np.zeros(len(sizes), np.bool_)
        right[sizes > 0] = self.scored.labels[best_first[self.scored.starts[sizes > 0]]]
        return right
