"""Three ways to help `fill` that it does not use, and what each would change: field_levers.py DATA SET ROWS.

Each adds to the scores of a cell's candidates, under several weights; the prior is built into a second ranker.
The figure is the share of held-out training documents' learnt cells whose best value is right, over five draws.
"""

import sys
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from data_scripts.fields import FieldDocument, draw, fit, labelled, matches, share, split
from data_scripts.synthetic_documents import Writer
from entityrank import Candidate, Example, load_scorer
from entityrank.candidates.field_spans import field_spans, locate
from entityrank.candidates.field_text import FieldText
from entityrank.features.fields.span_cues import span_cues
from entityrank.first_stage.field.log_linear import Choice, Problem, Weights
from entityrank.qa.fill.cells import as_question
from entityrank.ranking.fields import FieldRanker, _rows

DRAWS, WEIGHTS = 5, (1, 2, 4)
OF_ONE_FIELD = (
    "words",
    "meaning",
    "neighbours",
    "layout",
    "position",
    "repetition",
)  # no prior can know these
FILLERS = (
    "The parties met again in the spring.",
    "Nothing else was changed.",
    "Further details will follow.",
)

Lever = Callable[[Sequence[FieldDocument], FieldDocument, str, Sequence[Candidate]], np.ndarray]
wh = cache(lambda: load_scorer("wh"))


@cache
def phrases(text: str, heading: str) -> list[tuple[str, float]]:
    (ranking,) = wh().rank([Example(text, as_question(heading))])
    return [
        (each.name, chance)
        for each, chance in zip(ranking.candidates[:30], ranking.probabilities, strict=False)
    ]


def by_wh(
    _: Sequence[FieldDocument], document: FieldDocument, heading: str, values: Sequence[Candidate]
) -> np.ndarray:
    """`wh`'s probability for the heading, of the phrases that hold the value or lie in it."""
    found = phrases(document.text.text, heading)
    return np.array(
        [sum(p for name, p in found if each.name in name or name in each.name) for each in values]
    )


def by_likeness(
    filled: Sequence[FieldDocument], document: FieldDocument, heading: str, values: Sequence[Candidate]
) -> np.ndarray:
    """The cosine with the most similar filled document, where a value is or follows what that one's does."""
    vectors = TfidfVectorizer(sublinear_tf=True).fit_transform(
        [each.text.text for each in (*filled, document)]
    )
    cosines = (vectors[:-1] @ vectors[-1].T).toarray().ravel()
    nearest = filled[cosines.argmax()]
    own = [forms[0] for forms in nearest.fields[heading]]
    starts = [nearest.text.starts[span[0]] for value in own for span in locate(nearest.text, value, "").spans]
    leads = {word_before(nearest.text.text, start) for start in starts}

    def agrees(value: Candidate) -> bool:
        if not value.mentions:
            return not own
        is_same = any(matches(value.name, each) for each in own)
        return is_same or word_before(document.text.text, value.mentions[0][0]) in leads

    return cosines.max() * np.array(list(map(agrees, values)))


def word_before(text: str, place: int) -> str:
    return "".join(text[:place].lower().split()[-1:])


def synthetic_prior() -> Weights:
    """Weights that hold for any field, learnt from the facts of model-written contracts, reports and tables."""
    choices = []
    for example in list(Writer(FILLERS, ("Sales", "Costs", "Loans", "Stock") * 9, False).examples(40, 10))[
        ::3
    ]:
        text = FieldText(example.passage)
        if len(right := locate(text, example.answers[0], "").spans):
            passages = text.passage[right[:1, 0]]
            spans = np.unique(np.vstack([field_spans(text, passages, "", 10), right[:1]]), axis=0)
            items = (spans == right[0]).all(axis=1) - 1
            choices.append(Choice(span_cues(text, passages, spans, example.question), items))
    learnt, usual = Problem(choices, 0, OF_ONE_FIELD).fit(np.ones(len(choices), bool)), Weights.prior()
    return Weights(learnt.keys, (learnt.values + usual.of(learnt.keys)) / 2, 0.0)


def outcomes(
    ranker: FieldRanker, filled: Sequence[FieldDocument], document: FieldDocument, levers: dict[str, Lever]
) -> Counter[str]:
    model, right = ranker.model, Counter[str]()
    headings = list(filter(ranker.stage.knows, document.fields))
    rows = _rows(model.featurizer, document.text, ranker.stage.read(document.text, headings), headings)
    for heading, own in zip(headings, rows, strict=True):
        scores, forms = (
            model.learner.score(own.matrix),
            [each for group in document.fields[heading] for each in group],
        )
        labels = [
            any(matches(c.name, each) for each in forms) if c.mentions else not forms for c in own.candidates
        ]
        right.update({"cells": 1, "as it is": labels[scores.argmax()]})
        for name, lever in levers.items():
            bonus = lever(filled, document, heading, own.candidates)
            right.update(
                {f"{name} × {weight}": labels[(scores + weight * bonus).argmax()] for weight in WEIGHTS}
            )
    return right


def main(data: str, name: str, rows: str) -> None:
    pool, records = split(Path(data), name, False)
    draws = [draw(pool, int(rows), seed) for seed in range(DRAWS)]
    rankers, prior = list(map(fit, draws)), synthetic_prior()
    with patch.object(Weights, "prior", lambda: prior):
        primed = list(map(fit, draws))
    totals = []
    for document in map(labelled, records):
        totals.append(right := Counter[str]())
        for filled, ranker, other in zip(draws, rankers, primed, strict=True):
            right.update(outcomes(ranker, filled, document, {"wh": by_wh, "likeness": by_likeness}))
            right["synthetic prior"] += outcomes(other, filled, document, {})["as it is"]
    columns = {way: np.array([each[way] for each in totals]) for way in totals[0]}
    cells, plain = columns.pop("cells"), columns.pop("as it is")
    print(f"| {name}, {rows} rows | as it is | {share(plain, cells)} |")
    for way, counts in columns.items():
        print(f"| | {way} | {share(counts - plain, cells)} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
