"""What each template is worth: retrain without it, and with it alone, from one extraction."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from entityrank.analysis import report
from entityrank.analysis.intervals import holm, mean_interval, paired_difference
from entityrank.analysis.report import Interval, Report, Row, Section
from entityrank.analysis.result import Result
from entityrank.data.columns import Columns
from entityrank.data.hashing import text_hash
from entityrank.data.records import as_examples
from entityrank.errors import InputError
from entityrank.learners.learners import Settings, fit_learner
from entityrank.learners.ranker import EntityRanker
from entityrank.learners.scorer import Scores, answers_of
from entityrank.pipeline.feature_extractor import featurize_all
from entityrank.pipeline.feature_set import FeatureSet
from entityrank.pipeline.labelled import Labelled
from entityrank.pipeline.table import FeatureTable, open_tables
from entityrank.progress import log, track
from entityrank.text.arrays import Bools

_READ_OTHER_TEMPLATES = ("mention_model", "slot_model")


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
    full: float
    full_interval: Interval
    templates: tuple[TemplateWorth, ...]
    notes: tuple[str, ...]

    def to_record(self) -> dict[str, Any]:
        return {**vars(self), "templates": [each._asdict() for each in self.templates]}

    def _rows(self) -> list[dict[str, Any]]:
        return [{**each._asdict(), "full": self.full} for each in self.templates]

    def _report(self) -> Report:
        axis = report.axis_for([end for each in self.templates for end in each.change_interval])
        rows: list[Row] = [
            [
                each.name,
                report.count(each.columns),
                report.share(each.without),
                report.points(each.change, each.change_interval, axis),
                report.p_value(each.p_value),
                *([] if each.alone is None else [report.share(each.alone, each.alone_interval)]),
            ]
            for each in sorted(self.templates, key=lambda each: each.change)
        ]
        summary = (
            f"With every template: {report.share(self.full, self.full_interval)} of {self.questions:,} "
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
        Lends its settings and the user's own templates, and is not changed.
    only : sequence of str
        The templates to try, where `"a+b"` is two at once; by default all.
    alone : bool
        Whether to train on each template alone too.
    train_limit : int, optional
        Train on the first so many questions.
    seeds : int
        How many seeds to train with, counting from the ranker's.
    columns : dict, optional
        Your names for the fields, as for `read_examples`.

    Returns
    -------
    Ablation
        `full`, the accuracy with every template, and a `TemplateWorth` for each of `templates`.
    """
    ranker = ranker or EntityRanker()
    settings = ranker._settings()
    if seeds < 1:
        raise InputError(f"an ablation needs at least 1 seed, not {seeds}")
    if not tables:
        raise InputError("give at least one feature table")
    opened = open_tables(tables)
    featurizer = opened[0].featurizer()
    choices = _choices(featurizer.feature_set, [only] if isinstance(only, str) else only)
    needs_own = not all(template.function for template in featurizer.feature_set.templates)
    featurizer = featurizer.ready_to_run(ranker.features if needs_own else None, None, tables[0])
    examples = as_examples(valid, columns=columns)
    if not [answers_of(example) for example in examples]:
        raise InputError("there are no questions to score")

    training, stopping = _read_tables(opened, train_limit)
    features = featurize_all(featurizer, examples, settings.jobs, frozenset())
    trial = _Trial(training, stopping, Labelled.of(examples, [each._rows for each in features]), settings)
    passages = [text_hash(example.passage) for example in examples]
    reruns = [trial._replace(settings=replace(settings, seed=settings.seed + n)) for n in range(seeds)]
    full = np.array([each.right_with_all() for each in reruns])

    without, by_itself = {}, {}
    for name, own in track(choices.items(), "Ablating", len(choices)):
        without[name] = np.array([each.right_with(~own) for each in reruns])
        if alone:
            by_itself[name] = np.array([each.right_with(own) for each in reruns])
        log.info("Without %s: %.1f%%, from %.1f%%", name, 100 * without[name].mean(), 100 * full.mean())

    by_seed = [each.mean(axis=1) - full.mean(axis=1) for each in without.values()]
    changes = [paired_difference(each, full, passages, by_seed) for each in without.values()]
    corrected = holm([change.p_value for change in changes])
    worths = (
        TemplateWorth(
            name=name,
            columns=int(choices[name].sum()),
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
        training_questions=len(training.sizes),
        seeds=seeds,
        full=float(full.mean()),
        full_interval=mean_interval(full, passages),
        templates=tuple(worths),
        notes=tuple(_notes(featurizer.feature_set, trial, seeds)),
    )


class _Trial(NamedTuple):
    training: Labelled
    stopping: Labelled
    scored: Labelled
    settings: Settings

    def right_with_all(self) -> Bools:
        learner = fit_learner(self.training, self.stopping, self.settings)
        matrix = self.scored.matrix
        return self.right_by(learner.score(matrix) if len(matrix) else np.zeros(0))

    def right_with(self, columns: Bools) -> Bools:
        """Columns that teach nothing leave every candidate tied, and the earliest mention wins."""
        if columns.any():
            parts = (part._replace(matrix=part.matrix.compress(columns, axis=1)) for part in self[:3])
            training, stopping, scored = parts
            try:
                return _Trial(training, stopping, scored, self.settings).right_with_all()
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


def _choices(feature_set: FeatureSet, only: Sequence[str]) -> dict[str, Bools]:
    """The columns of each template, or sum of templates, to try."""
    names = [template.name for template in feature_set.templates]
    if unknown := [name for entry in only for name in entry.split("+") if name not in names]:
        raise InputError(f"the table has no template {unknown[0]!r}; choose from {', '.join(names)}")
    return {entry: np.isin(feature_set.column_templates, entry.split("+")) for entry in only or names}


def _read_tables(tables: Sequence[FeatureTable], limit: int | None) -> tuple[Labelled, Labelled]:
    """The first training questions, and the set-aside questions of the shards that hold them."""
    if limit is not None and limit < 1:
        raise InputError(f"the limit must be at least 1 training question, not {limit}")
    room = sum(table.questions for table in tables) if limit is None else limit
    training, stopping = [], []
    for kept, set_aside in (pair for t in tables for pair in zip(t.parts(False), t.parts(True), strict=True)):
        kept = kept.instructive()
        training.append(kept.select(np.arange(len(kept.sizes)) < room))
        stopping.append(set_aside.instructive())
        room -= len(kept.sizes)
        if room <= 0:
            break
    return Labelled.join(training), Labelled.join(stopping)


def _notes(feature_set: FeatureSet, trial: _Trial, seeds: int) -> Iterable[str]:
    if seeds == 1:
        yield "With one seed, the intervals and p-values leave out the chance in training, and can mislead."
    if feature_set.shortlist:
        yield (
            "The shortlist is not refitted: every run chooses among the same candidates, which hold the answer "
            f"to {trial.right_by(trial.scored.labels.astype(float)).mean():.1%} of the questions."
        )
    if readers := [each.name for each in feature_set.templates if each.name in _READ_OTHER_TEMPLATES]:
        yield (
            f"Templates that read others' columns ({', '.join(readers)}) are not refitted, "
            "so a template that is left out can still act through them."
        )
    seen = {*trial.training.groups, *trial.stopping.groups}
    if repeated := sum(group in seen for group in trial.scored.groups):
        yield f"{repeated:,} of the scored questions share a group with the training table, which flatters them."
