"""Learning curves, the ablation and the worth of proposed rows, for `fill` on public sets of documents with fields.

    python data_scripts/fields.py DATA curves [--test]
    python data_scripts/fields.py DATA ablation
    python data_scripts/fields.py DATA proposals

Without --test, a part of each training file is held out. Intervals are 95%, and resample the scored documents.
"""

import argparse
import json
import lzma
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from entityrank import Document
from entityrank.candidates.field_text import FieldText
from entityrank.first_stage.field.training import CheckedColumn
from entityrank.qa.defaults import MIN_PROBABILITY, PASSAGES
from entityrank.qa.fill.cells import Asker, FilledCell, learnt_cell
from entityrank.qa.fill.file_names import DocumentFiles, ReadFile
from entityrank.qa.index import index_of
from entityrank.ranking.abstention import Status
from entityrank.ranking.field_claims import worth_checking
from entityrank.ranking.fields import FieldRanker
from entityrank.text.typed_values import parse_typed

TEST_PARTS = {"sroie": "test", "acquisitions": "test", "kleister-nda": "dev", "muc4": "dev"}
ABLATIONS = {
    "words": ["words"],
    "vectors and encoder states": ["meaning"],
    "neighbours": ["neighbours"],
    "layout": ["layout"],
    "position and repetition": ["position", "repetition"],
    "types and shapes": ["type", "shape"],
    "syntax": ["syntax"],
    "heading and prior": ["heading", "prior"],
}
_FIRST_NEW_SEED = 2  # the draws before it suggested counting the wrong cells left, so they cannot test that
HELD_OUT = 70  # documents of a training file
# For each document: its cells, those that are right, those that are sure or absent, and those of them that are right;
# then its guessed values, its true ones, and those that agree, as written and by typed value or letters and digits.
CELLS, RIGHT, CLAIMED, CLAIMED_RIGHT, GUESSED, TRUE, SAME_TEXT, SAME_VALUE = range(8)


class FieldDocument(NamedTuple):
    """`fields` has each field's entities, and each entity its forms. A user would type the first."""

    read: ReadFile
    text: FieldText
    fields: Mapping[str, Sequence[Sequence[str]]]


def read(data: Path, name: str, part: str) -> list[dict[str, Any]]:
    with lzma.open(data / "fields" / f"{name}-{part}.jsonl.xz", "rt", encoding="utf-8") as lines:
        return list(map(json.loads, lines))


def labelled(record: Mapping[str, Any]) -> FieldDocument:
    files, (source,) = DocumentFiles.open([Document(record["id"], record["text"])], None)
    groups = record.get("groups") or {
        name: [[each] for each in own] for name, own in record["fields"].items()
    }
    return FieldDocument(file := next(files.read(source)), file.text(), groups)


def split(data: Path, name: str, on_test: bool) -> tuple[list[FieldDocument], list[dict[str, Any]]]:
    records = read(data, name, "train")
    if on_test:
        return list(map(labelled, records)), read(data, name, TEST_PARTS[name])
    records = [records[n] for n in np.random.default_rng(0).permutation(len(records))]
    return list(map(labelled, records[HELD_OUT:])), records[:HELD_OUT]


def draw(pool: Sequence[FieldDocument], rows: int, seed: int) -> list[FieldDocument]:
    return [pool[n] for n in np.random.default_rng(seed).permutation(len(pool))[:rows]]


def fit(rows: Sequence[FieldDocument], without: Sequence[str] = ()) -> FieldRanker:
    texts = [each.text for each in rows]
    cells = {
        name: ["; ".join(forms[0] for forms in each.fields[name]) for each in rows] for name in rows[0].fields
    }
    columns = [CheckedColumn.of(name, texts, own) for name, own in cells.items()]
    return FieldRanker.fit(texts, [each for each in columns if each.is_learnable], without=without)


def guesses(ranker: FieldRanker, document: FieldDocument) -> dict[str, FilledCell]:
    """As in `fill`, a field that no row had a value for is asked by its heading."""
    known, asker = (
        list(filter(ranker.stage.knows, document.fields)),
        Asker(None, MIN_PROBABILITY, PASSAGES, False),
    )
    learnt = dict(zip(known, ranker.guess(document.text, known), strict=True))
    return {
        name: learnt_cell(document.text, learnt[name])
        if name in learnt
        else asker.cell(name, index_of(document.read.passages), True)
        for name in document.fields
    }


def matches(guess: str, truth: str) -> bool:
    one, other = parse_typed(guess), parse_typed(truth)
    if one and other:
        return one.matches(other)
    return list(filter(str.isalnum, guess.casefold())) == list(filter(str.isalnum, truth.casefold()))


def counts(guess: FilledCell, entities: Sequence[Sequence[str]]) -> list[int]:
    """A guess is right if all its values are. A claim must also have every entity."""
    names = guess.items or [guess.guess or ""] * bool(guess.guess)
    found = sum(any(matches(name, form) for name in names for form in forms) for forms in entities)
    is_right = bool(names) == bool(entities) and all(
        any(matches(name, form) for forms in entities for form in forms) for name in names
    )
    is_claim = guess.status != Status.UNSURE
    same_text = len({name.upper() for name in names} & {forms[0].upper() for forms in entities})
    is_whole = is_right and found == len(entities)
    return [
        1,
        is_right,
        is_claim,
        is_claim and is_whole,
        len(names),
        len(entities),
        same_text,
        min(found, len(names)),
    ]


def scored(
    rankers: Mapping[Any, Sequence[FieldRanker]], records: Sequence[Mapping[str, Any]]
) -> dict[Any, np.ndarray]:
    """For each group of rankers, the counts by document and field, summed over the group."""
    totals = defaultdict(list)
    for document in map(labelled, records):
        for key, group in rankers.items():
            own = [
                [counts(guess, document.fields[name]) for name, guess in guesses(each, document).items()]
                for each in group
            ]
            totals[key].append(np.sum(own, axis=0))
    return {key: np.array(own) for key, own in totals.items()}


def share(parts: np.ndarray, wholes: np.ndarray) -> str:
    if not wholes.sum():
        return "none"
    draws = np.random.default_rng(0).integers(len(parts), size=(2000, len(parts)))
    low, high = np.percentile(100 * parts[draws].sum(axis=1) / wholes[draws].sum(axis=1).clip(1), [2.5, 97.5])
    return f"{100 * parts.sum() / wholes.sum():.1f} ({low:.1f} to {high:.1f})"


def headline(name: str, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """By document: Kleister's own F1, which compares the texts in capitals; and elsewhere the cells that are right."""
    own = totals.sum(axis=1).T
    return (
        (2 * own[SAME_TEXT], own[GUESSED] + own[TRUE]) if name == "kleister-nda" else (own[RIGHT], own[CELLS])
    )


def curves(data: Path, name: str, options: argparse.Namespace) -> Iterator[Sequence[object]]:
    """Columns: rows; cells right, or Kleister's F1; F1 by value; sure or absent; right among those; right by field."""
    pool, records = split(data, name, options.test)
    sizes = [rows or len(pool) for rows in options.rows]
    rankers = {
        rows: [fit(draw(pool, rows, seed)) for seed in range(options.draws if rows < len(pool) else 1)]
        for rows in sizes
    }
    firms = {str(each.fields.get("company")) for each in pool}
    is_new = np.array([str([each["fields"].get("company")]) not in firms for each in records])
    del pool
    for rows, totals in scored(rankers, records).items():
        own, by_field = totals.sum(axis=1).T, totals.sum(axis=0).T
        fields = zip(records[0]["fields"], 100 * by_field[RIGHT] / by_field[CELLS], strict=True)
        notes = [f"{field} {right:.0f}" for field, right in fields]
        if name == "sroie":
            notes.append(
                f"the {is_new.sum()} from companies not in training {share(*own[[RIGHT, CELLS]][:, is_new])}"
            )
        yield (
            rows,
            share(*headline(name, totals)),
            share(2 * own[SAME_VALUE], own[GUESSED] + own[TRUE]),
            share(own[CLAIMED], own[CELLS]),
            share(own[CLAIMED_RIGHT], own[CLAIMED]),
            ", ".join(notes),
        )


def ablation(data: Path, name: str, options: argparse.Namespace) -> Iterator[Sequence[object]]:
    """Columns: what is left out, with 20 rows; the score; its change."""
    pool, records = split(data, name, False)
    draws = [draw(pool, 20, seed) for seed in range(options.draws)]
    rankers = defaultdict(list)
    for rows in draws:
        for left_out, families in {"nothing": [], **ABLATIONS}.items():
            rankers[left_out].append(fit(rows, families))
    yield from _against_first(name, scored(rankers, records))


def proposals(data: Path, name: str, options: argparse.Namespace) -> Iterator[Sequence[object]]:
    """Columns: how 5 of a table's 80 rows grew to 20; the score elsewhere; its change; wrong cells left, by draw."""
    pool, records = split(data, name, False)
    rankers, wrong = defaultdict(list), defaultdict(list)
    for seed in range(_FIRST_NEW_SEED, _FIRST_NEW_SEED + options.draws):
        documents = draw(pool, 80, seed)
        checked, others = documents[:5], documents[5:]
        for _ in range(3):
            ranker = fit(checked)
            rows = [guesses(ranker, document).values() for document in others]
            chosen = worth_checking(
                [[(each.probability or 0, each.guess or "") for each in row] for row in rows], 5
            )
            checked += [others[n] for n in chosen]
            others = [each for n, each in enumerate(others) if n not in chosen]
        for way, own in (("random rows", documents), ("proposed rows", checked + others)):
            rankers[way].append(ranker := fit(own[:20]))
            cells = (
                (cell, each.fields[field])
                for each in own[20:]
                for field, cell in guesses(ranker, each).items()
            )
            wrong[way].append(sum(not counts(*each)[RIGHT] for each in cells))
    for row in _against_first(name, scored(rankers, records)):
        yield *row, wrong[str(row[0])]


def _against_first(name: str, totals: Mapping[Any, np.ndarray]) -> Iterator[Sequence[object]]:
    figures = {key: headline(name, own) for key, own in totals.items()}
    draws = np.random.default_rng(0).integers(HELD_OUT, size=(2000, HELD_OUT))
    resampled = {
        key: 100 * parts[draws].sum(axis=1) / wholes[draws].sum(axis=1)
        for key, (parts, wholes) in figures.items()
    }
    means = {key: 100 * parts.sum() / wholes.sum() for key, (parts, wholes) in figures.items()}
    first = next(iter(figures))
    for key, mean in means.items():
        low, high = np.percentile(resampled[key] - resampled[first], [2.5, 97.5])
        yield key, f"{mean:.1f}", f"{mean - means[first]:+.1f} ({low:+.1f} to {high:+.1f})" * (key != first)


def main() -> None:
    studies = {study.__name__: study for study in (curves, ablation, proposals)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder of public data sets")
    parser.add_argument("study", choices=studies)
    parser.add_argument("--sets", nargs="+", choices=TEST_PARTS, default=list(TEST_PARTS))
    parser.add_argument("--rows", nargs="+", type=int, default=[5, 20, 0], help="for curves; 0 is all")
    parser.add_argument("--draws", type=int, default=5)
    parser.add_argument("--test", action="store_true", help="score the curves on the test files")
    options = parser.parse_args()
    print(studies[options.study].__doc__)
    for name in options.sets:
        for row in studies[options.study](options.data, name, options):
            print(f"| {name} | {' | '.join(map(str, row))} |", flush=True)


if __name__ == "__main__":
    main()
