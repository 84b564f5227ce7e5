"""Batches of cases parked on disk while fitting, so that a later pass need not find their features again.

They only save time: a batch that did not fit within the limit of a cache is made anew.
"""

import pickle
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import pyarrow as pa

from entityrank.candidates.case import Case
from entityrank.pipeline.featurizer import Featurizer
from entityrank.pipeline.spool import Batch
from entityrank.storage.caches import cache_limit
from entityrank.storage.output import replacing_file
from entityrank.text.parsing import Parser


def kept_cases(
    folder: Path | None, batch: Batch, featurizer: Featurizer, parser: Parser
) -> list[Case] | None:
    """The cases of the batch's training questions, if they were kept."""
    if folder is None or not (path := folder / f"{batch.first}.cases").exists():
        return None
    with pa.input_stream(path, compression="zstd") as file:
        annotated, values = pickle.loads(file.read())
    cases = featurizer.cases_of(batch.training, annotated, parser, training=True)
    for case, kept in zip(cases, values, strict=True):
        case._kept = kept
    return cases


def keep_cases(folder: Path, batch: Batch, cases: Sequence[Case]) -> None:
    if sum(path.stat().st_size for path in folder.glob("[0-9]*.cases")) >= cache_limit():
        return
    for case in cases:
        case.passage.memo.clear()
    annotated = [(case.passage, case.question) for case in cases]
    with (
        suppress(OSError),
        replacing_file(folder / f"{batch.first}.cases") as partial,
        pa.output_stream(partial, compression="zstd") as file,
    ):
        file.write(pickle.dumps((annotated, [case._kept for case in cases]), pickle.HIGHEST_PROTOCOL))
