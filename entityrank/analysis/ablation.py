"""What each template is worth: retrain without it, and with it alone, under several seeds."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from entityrank._runtime.hashes import text_hash
from entityrank._runtime.progress import log, track
from entityrank.analysis.intervals import holm, mean_interval, paired_difference
from entityrank.data.example import Example
from entityrank.data.fields import Columns
from entityrank.data.ranking import judged
from entityrank.data.records import as_examples, stream_examples
from entityrank.errors import InputError
from entityrank.features.diagnosis import Coverage, leak_warnings
from entityrank.features.extractor import FeatureExtractor, featurize_all
from entityrank.features.feature_set import FeatureSet, load_feature_set
from entityrank.features.featurizer import Featurizer
from entityrank.features.rows import LabelledRows, training_parts
from entityrank.features.table import FeatureTable, open_tables, stored_parts
from entityrank.ranking.learners import fit_learner
from entityrank.ranking.ranker import EntityRanker
from entityrank.ranking.scorer import Scores, answers_of
from entityrank.ranking.settings import Settings
from entityrank.report import elements
from entityrank.report.elements import Interval, Report, Row, Section
from entityrank.report.result import Result
from entityrank.text.arrays import Bools


class Trial(NamedTuple):
    """Rows to learn from, to stop early on, and to score. `coverage` is that of the last."""

    training: LabelledRows
    stopping: LabelledRows
    scored: LabelledRows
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
        training: LabelledRows,
        stopping: LabelledRows,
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
        marked = LabelledRows.of(scored, rows)._replace(labels=np.array(right, np.bool_))
        return cls(
            training.instructive(), stopping.instructive(), marked, coverage, featurizer.feature_set, settings
        )

    def right_with_all(self) -> Bools:
        learner = fit_learner(self.training, self.stopping, self.settings)
        matrix = self.scored.matrix
        return self.right_by(learner.score(matrix) if len(matrix) else np.zeros(0))

    def right_without(self, templates: Collection[str]) -> Bools:
        """Columns that teach nothing leave every candidate tied, and the earliest mention wins."""
        columns = [not is_named for is_named in _named_columns(self.feature_set, templates)]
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


def _named_columns(feature_set: FeatureSet, names: Collection[str]) -> list[bool]:
    """For each column, whether its template is named, or itself, or the column whose rank or gap it is."""
    own = [*feature_set.own_columns, *(column for column in feature_set.relative for _ in range(2))]
    return [a in names or b in names for a, b in zip(feature_set.column_templates, own, strict=True)]


class TemplateWorth(NamedTuple):
    """Accuracy without a template and with it alone, as means over the seeds.

    `change` is `without` less the full model's. `p_value` is corrected for the number of templates tried.
    """

    name: str
    columns: int
    without: float
    change: float
    change_interval: Interval
    p_value: float
    alone: float | None
    alone_interval: Interval | None
    uncorrected_p_value: float
    change_by_seed: tuple[float, ...]


@dataclass(frozen=True, repr=False)
class Ablation(Result):
    """`full` is the accuracy with every template. `notes` says what the figures leave out."""

    questions: int
    training_questions: int
    seeds: int
    refit: bool
    full: float
    full_interval: Interval
    templates: tuple[TemplateWorth, ...]
    notes: tuple[str, ...]

    def to_record(self) -> dict[str, Any]:
        return {**vars(self), "templates": [each._asdict() for each in self.templates]}

    def _rows(self) -> list[dict[str, Any]]:
        return [{**each._asdict(), "full": self.full} for each in self.templates]

    def _report(self) -> Report:
        axis = elements.axis_for([end for each in self.templates for end in each.change_interval])
        rows: list[Row] = [
            [
                each.name,
                elements.count(each.columns),
                elements.share(each.without),
                elements.points(each.change, each.change_interval, axis),
                elements.p_value(each.p_value),
                *([] if each.alone is None else [elements.share(each.alone, each.alone_interval)]),
            ]
            for each in sorted(self.templates, key=lambda each: each.change)
        ]
        summary = (
            f"With every template: {elements.share(self.full, self.full_interval)} of {self.questions:,} "
            f"questions, after training on {self.training_questions:,}."
        )
        note = (
            f"Means of {self.seeds} seed(s). Changes are in points from {self.full:.1%}, with 95% intervals over "
            f"seeds and passages. p has Holm's correction for {len(rows)} test(s)."
        )
        headers = ["Template", "Columns", "Without", "Change", "p", "Alone"][: len(rows[0])]
        return Report("Ablation", [summary, *self.notes], [Section("Templates", note, headers, rows)])


def ablate(
    *tables: str | Path,
    valid: Any,
    ranker: EntityRanker | None = None,
    only: Sequence[str] = (),
    alone: bool = True,
    train_limit: int | None = None,
    seeds: int = 3,
    train: Any = None,
    refit: bool = False,
    columns: Columns = None,
) -> Ablation:
    """Retrain without each template, and test what that costs.

    Parameters
    ----------
    *tables : str or Path
        Feature tables to train on. Training stops early on their held-out groups, never on `valid`.
    valid : iterable of Example or mappings, or a data frame
        The questions to score.
    ranker : EntityRanker, optional
        Lends its settings, and is not changed. Its `features` are the set to ablate on `train`; with
        tables, they only supply the user's own templates.
    only : sequence of str
        The templates to try, where `"a+b"` is two at once; by default all. A column of `given` counts as one.
    alone : bool
        Whether to train on each template alone too.
    train_limit : int, optional
        Train on the first so many questions.
    seeds : int
        How many seeds to train with, counting from the ranker's.
    train : as `valid`, optional
        Questions to train on, in place of tables.
    refit : bool
        Whether each run fits the first stage again, blind to what is left out. This needs `train`.
    columns : dict, optional
        Your names for the fields, as for `read_examples`.

    Returns
    -------
    Ablation
        `full`, the accuracy with every template, and a `TemplateWorth` for each of `templates`.
    """
    ranker = ranker or EntityRanker()
    if seeds < 1:
        raise InputError(f"an ablation needs at least 1 seed, not {seeds}")
    if train_limit is not None and train_limit < 1:
        raise InputError(f"the limit must be at least 1 training question, not {train_limit}")
    if bool(tables) == (train is not None):
        raise InputError("give at least one feature table or else training questions, but not both")
    if refit and tables:
        raise InputError(
            "--refit needs passages, which a feature table lacks; give the training questions in its place, "
            "with their --features (in Python, train=... and the ranker's features)"
        )
    examples, settings = as_examples(valid, columns=columns), ranker._settings()
    if not [answers_of(example) for example in examples]:
        raise InputError("there are no questions to score")
    opened = open_tables(tables)
    feature_set = opened[0].featurizer().feature_set if opened else load_feature_set(ranker.features)
    only = [only] if isinstance(only, str) else only
    if not any(template.named_by for template in feature_set.templates):
        _choices(feature_set, only)  # a misspelling should not wait for the features
    training = [] if opened else list(islice(stream_examples(train, columns), train_limit))
    if opened:
        first = Trial.of_tables(opened, train_limit, examples, ranker, settings)
    else:
        first = Trial.of_questions(training, feature_set, examples, ranker, settings)
    feature_set = first.feature_set
    names, choices = set(_parts(feature_set)), _choices(feature_set, only)

    def outcomes(left_out: set[str]) -> Bools:
        """Which questions each seed gets right."""
        rows = []
        for seed in range(settings.seed, settings.seed + seeds):
            trial = first._replace(settings=replace(settings, seed=seed))
            if refit and left_out != names and (left_out or seed != settings.seed):
                reduced = feature_set.without(left_out)
                trial = Trial.of_questions(training, reduced, examples, ranker, trial.settings)
            rows.append(trial.right_without(left_out) if left_out else trial.right_with_all())
        return np.array(rows)

    passages = [text_hash(example.passage) for example in examples]
    full, without, by_itself = outcomes(set()), {}, {}
    for name, chosen in track(choices.items(), "Ablating", len(choices)):
        without[name] = outcomes(chosen)
        if alone:
            by_itself[name] = outcomes(names - chosen)
        log.info("Without %s: %.1f%%, from %.1f%%", name, 100 * without[name].mean(), 100 * full.mean())

    by_seed = [each.mean(axis=1) - full.mean(axis=1) for each in without.values()]
    changes = [paired_difference(each, full, passages, by_seed) for each in without.values()]
    corrected = holm([change.p_value for change in changes])
    worths = (
        TemplateWorth(
            name=name,
            columns=sum(_named_columns(feature_set, choices[name])),
            without=float(without[name].mean()),
            change=change.mean,
            change_interval=change.interval,
            p_value=p_value,
            alone=float(by_itself[name].mean()) if alone else None,
            alone_interval=mean_interval(by_itself[name], passages) if alone else None,
            uncorrected_p_value=change.p_value,
            change_by_seed=tuple(each_seed.tolist()),
        )
        for name, change, p_value, each_seed in zip(choices, changes, corrected, by_seed, strict=True)
    )
    return Ablation(
        questions=len(examples),
        training_questions=len(first.training.sizes),
        seeds=seeds,
        refit=refit,
        full=float(full.mean()),
        full_interval=mean_interval(full, passages),
        templates=tuple(worths),
        notes=tuple(_notes(first, examples, seeds, refit)),
    )


def _parts(feature_set: FeatureSet) -> list[str]:
    """What can be left out: each template, and each of the user's given columns."""
    return [
        name for each in feature_set.templates for name in (each.columns if each.named_by else [each.name])
    ]


def _choices(feature_set: FeatureSet, only: Sequence[str]) -> dict[str, set[str]]:
    """The parts that each run leaves out."""
    parts = {name: {name} for name in _parts(feature_set)}
    parts |= {
        each.name: set(each.columns) for each in feature_set.templates if each.named_by and each.columns[1:]
    }
    known = parts | {each.name: set(each.columns) for each in feature_set.templates if each.named_by}
    if unknown := [name for entry in only for name in entry.split("+") if name not in known]:
        raise InputError(f"the feature set has no template {unknown[0]!r}; choose from {', '.join(known)}")
    if not only:
        return parts
    return {entry: {part for name in entry.split("+") for part in known[name]} for entry in only}


def _notes(trial: Trial, examples: Sequence[Example], seeds: int, refit: bool) -> Iterable[str]:
    if seeds == 1:
        yield "With one seed, the intervals and p-values leave out the chance in training, and can mislead."
    if trial.feature_set.stages and not refit:
        yield (
            "The first stage is not refitted, so a template that is left out still acts through it, and every run "
            "chooses among the same candidates, which hold the answer to "
            f"{trial.right_by(trial.scored.labels.astype(float)).mean():.1%} of the questions. --refit fits it anew."
        )
    yield from (
        f"{warning}."
        for warning in trial.coverage.warnings() + leak_warnings(trial.training, trial.feature_set)
    )
    if unanswerable := sum(example.unanswerable for example in examples):
        yield f"The runs only rank, and never abstain, so the {unanswerable:,} unanswerable questions count as wrong."
    seen = {*trial.training.groups, *trial.stopping.groups}
    if repeated := sum(group in seen for group in trial.scored.groups):
        yield f"{repeated:,} of the scored questions share a group with the training ones, which flatters them."
