"""Features as one flat data frame. This needs pandas."""

from collections.abc import Sequence
from pathlib import Path

import pandas
import pyarrow as pa

from entityrank.errors import InputError
from entityrank.features.export import flat_rows
from entityrank.features.rows import QuestionFeatures
from entityrank.features.table import FeatureTable, as_table, shard_of


class FeatureFrame(pandas.DataFrame):
    """A frame that a ranker can train on, since it knows the `questions` whose features it shows."""

    _metadata = ["questions"]  # noqa: RUF012 (pandas' own way for a subclass to have an attribute)

    @classmethod
    def of(cls, questions: Sequence[QuestionFeatures]) -> "FeatureFrame":
        frame = cls(feature_frame(questions))
        frame.questions = questions
        return frame

    def is_unchanged(self) -> bool:
        return feature_frame(self.questions).equals(self)


def feature_frame(features: Sequence[QuestionFeatures] | FeatureTable | str | Path) -> pandas.DataFrame:
    """Give features as one flat data frame. It needs pandas.

    Parameters
    ----------
    features : a `FeatureExtractor`'s output, or a feature table or its folder

    Returns
    -------
    pandas.DataFrame
        A row for each candidate that was not pruned: `qid` (the question's place, from 1), `question_id`,
        `group`, `held_out`, `candidate`, `label` (1 for a right answer), and then the features.
    """
    if isinstance(features, FeatureTable | str | Path):
        return pa.concat_tables(map(flat_rows, as_table(features).shards())).to_pandas()
    if (
        not isinstance(features, list | tuple)
        or not features
        or not isinstance(features[0], QuestionFeatures)
    ):
        raise InputError(
            "feature_frame takes a feature table, or a FeatureExtractor's output for at least one question, "
            "as in feature_frame(FeatureExtractor().fit_transform(questions))"
        )
    examples, rows = [each.example for each in features], [each._rows for each in features]
    held_out = {each.example.group for each in features if each.set_aside}
    return flat_rows(
        shard_of(features[0]._featurizer.feature_set.columns, examples, rows, 0, held_out)
    ).to_pandas()
