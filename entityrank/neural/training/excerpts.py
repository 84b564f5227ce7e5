"""Passages cut to the sentences nearest their questions, which make the early epochs quick."""

from dataclasses import replace

import numpy as np

from entityrank.neural.dataset import SHAPES, Dataset, Ragged, forms_of, shapes_of


def excerpts(dataset: Dataset, sentences: int) -> Dataset:
    """Each passage keeps its first sentence and, for each of its questions, the nearest `sentences`.

    The answers play no part in the choice. A question whose answer is then no longer mentioned is left out.
    """
    forms, is_full_stop = (
        forms_of(dataset.spellings),
        shapes_of(dataset.spellings) == SHAPES.index("full_stop"),
    )
    questions = zip(dataset.questions.items(), dataset.answers.items(), strict=True)
    passages, mentions, is_answerable = [], [], []
    for tokens, mentioned, count in zip(
        dataset.passages.items(), dataset.mentions.items(), dataset.question_counts(), strict=True
    ):
        own = [next(questions) for _ in range(count)]
        ends = is_full_stop[tokens[:, 0]]
        sentence_of = ends.cumsum() - ends
        chosen = [
            _nearest(forms[tokens[:, 0]], sentence_of, forms[asked[:, 0]], sentences) for asked, _ in own
        ]
        is_kept = np.isin(sentence_of, np.concatenate([[0], *chosen]))
        left = mentioned[is_kept[mentioned[:, 0]]]
        left[:, 0] = is_kept.cumsum()[left[:, 0]] - 1
        passages.append(tokens[is_kept])
        mentions.append(left)
        is_answerable += [bool((answers[:, :1] == left[:, 1]).any()) for _, answers in own]
    cut = replace(dataset, passages=Ragged.of(passages, 2), mentions=Ragged.of(mentions, 3))
    return cut.where(np.array(is_answerable, np.bool_))


def _nearest(words: np.ndarray, sentence_of: np.ndarray, asked: np.ndarray, count: int) -> np.ndarray:
    """The sentences with most of the asked words. One that many sentences have counts for little."""
    shared, places = np.nonzero(np.unique(asked)[:, None] == words)
    has_word = np.zeros((len(asked), sentence_of[-1] + 1))
    has_word[shared, sentence_of[places]] = 1
    weights = np.log(has_word.shape[1] / np.maximum(has_word.sum(axis=1), 1))
    return np.argsort(-weights @ has_word, kind="stable")[:count]
