"""Why a scorer chose one candidate over another: its scores, split into the parts that its templates gave."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from entityrank.data.example import Candidate, Example, find_blanks
from entityrank.data.fields import Columns
from entityrank.data.ranking import Ranking, mark_right, right_rank
from entityrank.data.records import as_examples
from entityrank.errors import InputError
from entityrank.ranking.baselines import Baseline
from entityrank.ranking.evidence import Overlap, with_mentions
from entityrank.ranking.model import ModelScorer
from entityrank.ranking.scorer import Scorer
from entityrank.report import elements
from entityrank.report.elements import Bar, Figure, Report, Section
from entityrank.report.highlights import Highlight, highlights
from entityrank.report.result import Result


class Attribution(NamedTuple):
    """A candidate's `parts`, one for each template, add up with `base` to its score.

    A candidate that a shortlist pruned has no parts, but is in `margins`.
    """

    ranking: Ranking
    base: float
    parts: dict[Candidate, dict[str, float]]
    margins: dict[Candidate, float]


def attribute(scorer: Scorer, example: Example) -> Attribution:
    """A baseline is its own single template. A scorer of any other kind gives no parts."""
    (ranking,) = scorer.rank_batch([example])
    if isinstance(scorer, Baseline):
        scores = zip(ranking.candidates, ranking.scores, strict=True)
        return Attribution(ranking, 0.0, {candidate: {scorer.name: score} for candidate, score in scores}, {})
    if not isinstance(scorer, ModelScorer) or not ranking.candidates:
        return Attribution(ranking, 0.0, {}, {})
    model = scorer.model_
    ((candidates, matrix, margins),) = model.featurizer.featurize([example])
    by_column = model.learner.contributions(matrix)
    sources = model.featurizer.feature_set.column_templates
    columns = {name: np.flatnonzero(np.array(sources) == name) for name in sources}
    parts = {
        candidate: {name: float(row[own].sum()) for name, own in columns.items()}
        for candidate, row in zip(candidates[: len(matrix)], by_column, strict=True)
    }
    pruned = dict(zip(candidates[len(matrix) :], margins.tolist(), strict=True))
    return Attribution(ranking, float(by_column[0, -1]), parts, pruned)


_CANDIDATES_SHOWN = 5
_TEMPLATES_SHOWN = 12


class Contender(NamedTuple):
    """`evidence` is the candidate's sentence that best matches the question, if it has a mention."""

    candidate: str
    score: float
    probability: float
    evidence: str | None


class Contribution(NamedTuple):
    """What a template added to each score. Where the rival has no parts, `difference` is the winner's part."""

    template: str
    winner: float
    rival: float | None
    difference: float


class _Shade(NamedTuple):
    """How the page shows one candidate's mentions."""

    label: str
    probability: float
    role: str


@dataclass(frozen=True, repr=False)
class Explanation(Result):
    """`base` and the winner's `contributions` add up to its score, and likewise the rival's.

    The largest differences come first. `note` says why a rival, or its part, is missing.
    """

    example: Example
    ranking: Ranking
    winner: Contender | None
    rival: Contender | None
    base: float
    contributions: tuple[Contribution, ...]
    note: str
    _passage: list[tuple[bool, list[Highlight]]]  # what is before, in and after the evidence
    _shades: list[_Shade]

    _page = "explanation.html"

    def to_record(self) -> dict[str, Any]:
        return {
            **self.ranking.to_record(),
            "evidence": self.winner and self.winner.evidence,
            "winner": self.winner and self.winner._asdict(),
            "rival": self.rival and self.rival._asdict(),
            "base": self.base,
            "contributions": [each._asdict() for each in self.contributions],
            "note": self.note,
        }

    def _rows(self) -> list[dict[str, Any]]:
        return [each._asdict() for each in self.contributions]

    def _report(self) -> Report:
        contenders = [each for each in (self.winner, self.rival) if each and each.evidence]
        evidence = [[each.candidate, each.evidence or ""] for each in contenders]
        sections = [
            self._contribution_table(),
            self._candidate_table(),
            Section(
                "Evidence", "Chosen by the words it shares with the question.", ["For", "Sentence"], evidence
            ),
        ]
        question = self.example.question
        for start, end in find_blanks(question):
            question = f"{question[:start]}_____{question[end:]}"
        return Report(question, list(self._summary()), sections)

    def _summary(self) -> Iterator[str]:
        if self.winner:
            rival = self.rival and f", ahead of {self._named(self.rival)}"
            yield f"Answer: {self._named(self.winner)}{rival or ''}."
        if answers := self.example.answers:
            rank = right_rank(self.example, self.ranking)
            verdict = {1: "so this is right", None: "which is not a candidate"}.get(rank, f"ranked {rank}")
            yield f"Labelled answer: {' or '.join(_label(name, self.example) for name in answers)}, {verdict}."
        if self.note:
            yield self.note

    def _named(self, contender: Contender) -> str:
        return f"{_label(contender.candidate, self.example)} at {contender.probability:.1%}"

    def _contribution_table(self) -> Section:
        shown, rest = self.contributions[:_TEMPLATES_SHOWN], self.contributions[_TEMPLATES_SHOWN:]
        values = [(each.template, each.difference) for each in shown]
        if rest:
            values.append((f"{len(rest)} more", sum(each.difference for each in rest)))
        axis = elements.axis_for([value for _, value in values])
        rows = [(name, Figure(f"{value:+z.2f}", bar=Bar(value, axis))) for name, value in values]
        total = sum(value for _, value in values)
        if self.winner and self.rival and shown and shown[0].rival is not None:
            note = f"What each template adds to the lead of {total:.2f} over {self.rival.candidate}."
            return Section(f"Why {self.winner.candidate}", note, ["Template", "Adds to the lead"], rows)
        note = f"What each template adds to the base value of {self.base:z.2f}."
        return Section("The winner's score", note, ["Template", "Adds to the score"], rows)

    def _candidate_table(self) -> Section:
        entries = self.ranking.entries()
        rows = [
            (_label(candidate.name, self.example), Figure(f"{score:z.2f}"), elements.share(chance, bar=True))
            for candidate, score, chance in entries[:_CANDIDATES_SHOWN]
        ]
        note = f"The best {len(rows)} of {len(entries):,}." if len(rows) < len(entries) else ""
        return Section("Candidates", note, ["Candidate", "Score", "Probability"], rows)


def explain(
    scorer: Scorer, question: Any, *, against: str | None = None, columns: Columns = None
) -> Explanation:
    """Show why the best candidate beat a rival.

    Parameters
    ----------
    scorer : Scorer
        A fitted ranker, or what `load_scorer` returns.
    question : Example or mapping
    against : str, optional
        The rival's name; by default the runner-up.
    columns : dict, optional
        Your names for the fields, as for `read_examples`.

    Returns
    -------
    Explanation
        `winner`, `rival`, and each template's part of their scores in `contributions`.

    Examples
    --------
    >>> from entityrank import load_scorer
    >>> question = {"passage": "Ada met Bo. Bo waved.", "question": "___ waved", "candidates": ["Ada", "Bo"]}
    >>> explanation = explain(load_scorer("frequency"), question)
    >>> explanation.winner.evidence, explanation.contributions[0].difference
    ('Bo waved.', 1.0)
    """
    (example,) = as_examples([question], columns=columns)
    attribution = attribute(scorer, example)
    ranking = attribution.ranking
    chosen = ranking.distinct().candidates[:2] if against is None else _winner_and(against, ranking)
    overlap, mentioned = Overlap(example, None), with_mentions(ranking, example)
    mentions = {each.name: each.mentions for each in mentioned.candidates}
    roles = dict(zip(chosen, ("winner", "rival"), strict=False))
    shades, contenders, evidence = [], {}, {}
    for candidate, score, chance in zip(
        ranking.candidates, ranking.scores, ranking.probabilities, strict=True
    ):
        shades.append(_Shade(_label(candidate.name, example), chance, role := roles.get(candidate, "")))
        if role:
            spans = candidate.mentions or mentions.get(candidate.name)
            evidence[role] = sentence = overlap.evidence(spans).sentence if spans else None
            quote = sentence and " ".join(example.passage[slice(*sentence)].split())
            contenders[role] = Contender(candidate.name, score, chance, quote)
    whole = 0, len(example.passage)
    shown = [each.mentions or mentions.get(each.name) or () for each in ranking.candidates]
    marked = highlights(example.passage, whole, shown, overlap.matches(whole), evidence.get("winner"))
    return Explanation(
        example,
        ranking,
        contenders.get("winner"),
        contenders.get("rival"),
        attribution.base,
        _contributions(attribution, chosen),
        _note(attribution, chosen),
        [(key, list(run)) for key, run in groupby(marked, lambda each: each.in_evidence)],
        shades,
    )


def _winner_and(name: str, ranking: Ranking) -> tuple[Candidate, ...]:
    named = mark_right(ranking.candidates, [name])
    if not any(named):
        names = ", ".join(repr(candidate.name) for candidate in ranking.candidates)
        raise InputError(f"{name!r} is not a candidate; the candidates are: {names or 'none'}")
    if not any(named[1:]):
        raise InputError(f"{name!r} is the winner; name another candidate, or none for the runner-up")
    return ranking.candidates[0], ranking.candidates[named.index(True, 1)]


def _contributions(attribution: Attribution, chosen: tuple[Candidate, ...]) -> tuple[Contribution, ...]:
    parts = (attribution.parts.get(candidate, {}) for candidate in chosen)
    winner, rival = next(parts, {}), next(parts, {})
    contributions = (
        Contribution(name, part, rival.get(name), part - rival.get(name, 0.0))
        for name, part in winner.items()
    )
    return tuple(sorted(contributions, key=lambda each: -abs(each.difference)))


def _note(attribution: Attribution, chosen: tuple[Candidate, ...]) -> str:
    if len(chosen) < 2:
        return "There is only one candidate." if chosen else "There is no candidate, and so no answer."
    if not attribution.parts:
        return "This scorer has no templates, so its scores cannot be split."
    if (margin := attribution.margins.get(chosen[1])) is not None:
        return (
            f"The shortlist pruned {chosen[1].name}, {margin:.2f} in log-odds behind the weakest candidate "
            "that it kept, so the ranker never scored it."
        )
    scores = dict(zip(attribution.ranking.candidates, attribution.ranking.scores, strict=True))
    return (
        "The scores are equal, so the earlier mention wins." if scores[chosen[0]] == scores[chosen[1]] else ""
    )


def _label(name: str, example: Example) -> str:
    hidden = dict(example.entity_names).get(name)
    return f"{name} ({hidden})" if hidden else name
