"""Questions to a feature table on disk. A run that is cut short resumes from its finished shards."""

import json
import shutil
from collections.abc import Iterator
from functools import partial
from importlib.metadata import version
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from entityrank._runtime.archive import reading_members
from entityrank._runtime.files import replacing_file
from entityrank._runtime.folders import TABLE, shard_name, writing_folder
from entityrank._runtime.progress import bar, log
from entityrank._runtime.workers import Workers, count_jobs, starting_workers
from entityrank.data.example import Example
from entityrank.data.fields import Columns
from entityrank.data.records import stream_examples
from entityrank.data.splits import choose_validation_groups
from entityrank.errors import InputError
from entityrank.features import table
from entityrank.features.chunks import CHUNK_QUESTIONS, ChunkStore, TrainingBatch
from entityrank.features.cross_fitting import fit_featurizer, kept_cases, tune_featurizer
from entityrank.features.feature_set import Features, load_feature_set
from entityrank.features.featurizer import Featurizer, featurizer_from
from entityrank.models import find_model
from entityrank.text.parser import Parser
from entityrank.text.spacy_pipeline import describe_pipeline


def extract(
    examples: Any,
    output: str | Path,
    *,
    features: Features | None = None,
    like: str | Path | None = None,
    tune: bool = False,
    validation_fraction: float = 0.1,
    pipeline: str | None = None,
    seed: int = 0,
    jobs: int = 1,
    scheduler: str | None = None,
    columns: Columns = None,
) -> table.FeatureTable:
    """Write the questions' features as a table. A run that was cut short resumes.

    Parameters
    ----------
    examples : iterable of Example or dict, or data frame
    output : path
        A new or empty folder, or an earlier table, which stays until the new one is whole.
    features : str, path or list, optional
        A feature set's name or file, or templates. By default that of `like`, or else `full`.
    like : str or path, optional
        A table or model that lends its fitted components.
    tune : bool
        Train the first stage of `like` further on these questions, and fit any component that it lacks.
    validation_fraction : float
        The share of questions to hold out, in whole groups.
    pipeline : str, optional
        The spaCy pipeline's name or folder.
    seed : int
    jobs : int
        Cores to use; -1 for all.
    scheduler : str, optional
        The address of a Dask scheduler, whose workers then do the work.
    columns : dict, optional
        Your names for the fields, as for `read_examples`.

    Returns
    -------
    FeatureTable
        With its `folder`, its `columns`, and the counts `questions` and `set_aside` (held out).
    """
    if tune and like is None:
        raise InputError("--tune needs a model to start from; name one with --like")
    output = Path(output).expanduser()
    if like and table.is_table(like) and table.is_table(output) and output.samefile(Path(like).expanduser()):
        raise InputError(f"{output} is also an input; write to another folder")
    jobs = count_jobs(jobs)
    lent = None if like is None else _borrow(like, features, pipeline, tune)
    feature_set = lent.feature_set if lent else load_feature_set("full" if features is None else features)
    if clashes := set(table.KEY_COLUMNS).intersection(feature_set.columns):
        raise InputError(f"a template cannot be named {clashes.pop()!r}, which is a column of every table")
    with writing_folder(output, TABLE, resumable=True) as (draft, facts, scratch):
        store = _stored(stream_examples(examples, columns), scratch, 1 if scheduler else jobs)
        sizes = store.group_sizes()
        seen = {
            group
            for key, group in store.passage_groups().items()
            if lent and lent.seen.fold(key, group) is not None
        }
        if like and seen and (tune or not table.is_table(like)):  # a model keeps no folds, nor does tuning
            raise InputError(
                f"{like} was fitted on {len(seen)} of these groups or their passages, so their rows would "
                "see their own answers; give --like the feature table that it was trained on, without --tune, "
                "or leave --like out"
            )
        store.held_out = choose_validation_groups(sizes, validation_fraction, seed, barred=seen)
        recipe = [
            version("entityrank"),
            store.digest,
            feature_set.to_record(),
            lent and lent.fingerprint,
            tune,
            pipeline,
            pipeline and feature_set.uses_pipeline and describe_pipeline(pipeline),
            validation_fraction,
            seed,
        ]
        _keep_only_if_same(draft, json.dumps(recipe))
        if table.has_featurizer(draft):
            featurizer = table.load_featurizer(draft).ready_to_run(feature_set, None, output)
        else:
            featurizer = lent or fit_featurizer(
                feature_set, store, scratch, pipeline=pipeline, seed=seed, jobs=jobs, scheduler=scheduler
            )
            if tune:
                featurizer = tune_featurizer(
                    featurizer, store, scratch, seed=seed, jobs=jobs, scheduler=scheduler
                )
            table.save_featurizer(draft, featurizer)
        workers = Workers(featurizer, jobs if store.is_worth_workers else 1, scheduler)
        _write_shards(draft, store, workers, None if scheduler else scratch)
        facts.update(
            fingerprint=featurizer.fingerprint,
            columns=featurizer.feature_set.columns,
            shards=len(store),
            questions=store.questions,
            set_aside=sum(sizes[group] for group in store.held_out),
        )
    return table.FeatureTable(output)


def _stored(examples: Iterator[Example], scratch: Path, jobs: int) -> ChunkStore:
    opening = list(islice(examples, CHUNK_QUESTIONS + 1))
    with starting_workers(jobs if len(opening) > CHUNK_QUESTIONS else 1, __name__):
        return ChunkStore(chain(opening, examples), scratch)


def _borrow(source: str | Path, features: Features | None, pipeline: str | None, tune: bool) -> Featurizer:
    """The featurizer of a table or model; with `features`, that set over its components."""
    if table.is_table(source):
        lent = table.FeatureTable(source).featurizer()
    else:
        with reading_members(find_model(source), "model") as members:
            lent = featurizer_from(members)
    if features is None:
        return lent.ready_to_run(None, pipeline, source)
    featurizer = lent.for_feature_set(load_feature_set(features), pipeline, source)
    missing = [each.name for each in featurizer.feature_set.components if each.name not in lent.components]
    if missing and not tune:
        raise InputError(
            f"these features need components that {source} was not fitted with ({', '.join(missing)}); "
            "add --tune, or leave --like out, to fit them"
        )
    return featurizer


def _write_shards(draft: Path, store: ChunkStore, workers: Workers[Featurizer], kept: Path | None) -> None:
    missing = [number for number in range(len(store)) if not (draft / shard_name(number)).exists()]
    if len(missing) < len(store):
        log.info("Resuming: %d of %d shards are done", len(store) - len(missing), len(store))
    batches = (batch for chunk in store.chunks(missing) for batch in chunk.batches())
    with workers, bar("Extracting", store.questions) as advance:
        advance(store.questions - sum(map(store.size_of, missing)))
        made = workers.map(partial(_make_rows, kept), batches)
        for number in missing:
            parts, left = [], store.size_of(number)
            while left:
                questions, rows = next(made)
                parts.append(rows)
                left -= questions
                advance(questions)
            with replacing_file(draft / shard_name(number)) as unfinished:
                unfinished.write_bytes(table.encode_shard(parts))


def _make_rows(kept: Path | None, featurizer: Featurizer, batch: TrainingBatch) -> tuple[int, pa.Table]:
    if cases := kept_cases(kept, batch, featurizer, parser := Parser(featurizer.pipeline)):
        training = featurizer.rows_of(cases, parser)
    else:
        training = featurizer.featurize(batch.training, training=True)
    held_out = featurizer.featurize(batch.held_out, training=True)
    rows = [(held_out if e.group in batch.held_out_groups else training).pop(0) for e in batch.examples]
    columns = featurizer.feature_set.columns
    return len(rows), table.shard_of(columns, batch.examples, rows, batch.first, batch.held_out_groups)


def _keep_only_if_same(draft: Path, recipe: str) -> None:
    stamp = draft.with_name("recipe.json")
    if not stamp.exists() or stamp.read_text() != recipe:
        shutil.rmtree(draft, ignore_errors=True)
        stamp.write_text(recipe)
    draft.mkdir(exist_ok=True)
