"""Question and option together, matched against the passage's windows and sentences."""

import numpy as np

from entityrank._runtime.jit import kernel
from entityrank.candidates.case import Case, per_question
from entityrank.features.choice.words import option_tokens, shares, spoken, words_of
from entityrank.features.statistics.word_vectors import WordVectors
from entityrank.features.template import template
from entityrank.text import arrays
from entityrank.text.arrays import Floats, Ints

_REACHES = {"close": 3, "near": 9, "far": 27}  # in tokens: a match this far away counts 1/e
_MEASURES = ("sum", "product", "at_question", "option")
_FARTHEST = 60


@template()
def sliding_window(case: Case) -> Floats:
    """The best window, as long as the set of words of question and option, by the sum of log(1 + 1 / count)."""
    words, asked = spoken(case.tokens)["word"], spoken(case.asked)["word"]
    _, numbers, counts = np.unique(words, return_inverse=True, return_counts=True)
    worth, scores = np.log1p(1 / counts[numbers]), np.zeros(case.size, np.float32)
    for number, option in enumerate(option_tokens(case)):
        wanted = np.union1d(asked, option["word"])
        if len(wanted) and len(words):
            scores[number] = np.convolve(worth * np.isin(words, wanted), np.ones(len(wanted))).max()
    return scores


@template([f"{reach}_{measure}" for reach in _REACHES for measure in _MEASURES], needs=[WordVectors])
def option_windows(case: Case) -> Floats:
    """At each token, the shares of question and option that match nearby, fading with distance; the best token."""
    words = words_of(case)
    return np.hstack([_joint(case, _faded(words.alike, np.exp(-1 / reach))) for reach in _REACHES.values()])


@template(
    [
        *(f"{unit}_{measure}" for unit in ("exact", "soft", "pair") for measure in _MEASURES),
        "found",
        "alike",
        "whole",
    ],
    needs=[WordVectors],
)
def option_sentences(case: Case) -> Floats:
    """The same for each sentence, by stem and softly, and for each two in a row; then the share found anywhere."""
    words, soft = words_of(case), by_sentence(case)
    exact = np.maximum.reduceat(words.same, case.passage.bounds[:-1], axis=1).astype(np.float32)
    pairs = np.maximum(soft, np.pad(soft[:, 1:], ((0, 0), (0, 1))))
    found = exact.max(axis=1)
    anywhere = (
        words.offered @ found,
        words.offered @ soft.max(axis=1),
        words.in_option @ (words.idf * (1 - found)),
    )
    return np.column_stack([*(_joint(case, each) for each in (exact, soft, pairs)), *anywhere])


@template(["least", "mean", "after", "before", "place", "sentences_after"], needs=[WordVectors])
def option_distance(case: Case) -> Floats:
    """From the option's words to the question's: the least distance, the mean, the nearness on each side; and
    where in the passage the option matches best, also in sentences from where the question does."""
    words = words_of(case)
    is_content = words.tokens["traits"] & arrays.STOP == 0
    asked = np.flatnonzero(words.same[is_content & (words.asked > 0)].any(axis=0))
    distances = np.abs(np.arange(len(case.tokens))[:, None] - asked).min(axis=1, initial=_FARTHEST)
    nearest = np.where(words.same, distances, _FARTHEST).min(axis=1)
    least = np.where((words.offered > 0) & is_content, nearest, _FARTHEST).min(axis=1, initial=_FARTHEST)
    sides = [
        words.offered @ (words.alike * (words.asked @ _faded(words.alike, 0.85, side))).max(axis=1)
        for side in (1, -1)
    ]
    sentences = by_sentence(case)
    question = words.asked @ sentences
    best = (words.offered @ sentences * (0.2 + question)).argmax(axis=1)
    places = best / len(question), np.clip(best - question.argmax(), -4, 4)
    return np.column_stack([least, words.offered @ nearest, *sides, *places])


@template(["longest", "longest_share", "pairs", "continues_question"])
def option_phrase(case: Case) -> Floats:
    """The longest run of the option's stems in the passage, its word pairs there, and the longest run that the
    question's words before the blank lead into."""
    passage, lead = spoken(case.tokens)["stem"].copy(), spoken(case.asked[: case.blank])["stem"]
    columns = np.zeros((case.size, 4), np.float32)
    for row, option in zip(columns, option_tokens(case), strict=True):
        runs = _runs(np.concatenate([lead, option["stem"]]), passage)[len(lead) :]
        own = np.minimum(runs, np.arange(1, len(runs) + 1))
        if len(runs):
            row[:] = (
                own.max(),
                own.max() / len(runs),
                np.sum(own > 1) / max(len(runs) - 1, 1),
                runs[0] - own[0],
            )
    return columns


@per_question
def by_sentence(case: Case) -> Floats:
    """For each word and sentence, its best match there."""
    return np.maximum.reduceat(words_of(case).alike, case.passage.bounds[:-1], axis=1)


def _joint(case: Case, matched: Floats) -> Floats:
    """The `_MEASURES`, from how well each word is matched at each place."""
    words = words_of(case)
    question, options = words.asked @ matched, words.offered @ matched
    best = (question + options).max(axis=1), (question * options).max(axis=1)
    return np.column_stack([*best, options @ shares(np.square(np.square(question))), options.max(axis=1)])


@kernel
def _faded(alike: Floats, keep: float, side: int = 0) -> Floats:
    """Each word's best match, times `keep` for each token away. `side` 1 looks only back, and -1 only ahead."""
    faded, size = np.zeros_like(alike), alike.shape[1]
    for word in range(len(alike)):
        back = ahead = 0.0
        for place in range(size):
            back, ahead = (
                max(back * keep, alike[word, place]),
                max(ahead * keep, alike[word, size - 1 - place]),
            )
            faded[word, place] = max(faded[word, place], back * (side >= 0))
            faded[word, size - 1 - place] = max(faded[word, size - 1 - place], ahead * (side <= 0))
    return faded


@kernel
def _runs(stems: Ints, passage: Ints) -> Ints:
    """For each stem, the longest run in the passage that ends with it."""
    longest, runs = np.zeros(len(stems), np.int64), np.zeros(len(passage) + 1, np.int64)
    for number, stem in enumerate(stems):
        for place in range(len(passage), 0, -1):
            runs[place] = runs[place - 1] + 1 if passage[place - 1] == stem else 0
            longest[number] = max(longest[number], runs[place])
    return longest
