"""Pretrained models in ONNX Runtime: a reader scores every span of a text, and a cross-encoder the whole."""

import json
import os
import re
import threading
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from scipy.special import logsumexp

from entityrank.candidates.patterns import whole_value
from entityrank.data.example import HAN, Span, find_blanks
from entityrank.errors import InputError
from entityrank.first_stage.transformer.download import ConvertedFiles, converted
from entityrank.first_stage.transformer.models import READING, Task
from entityrank.text.arrays import Floats, Ints

# In pieces, as readers are tuned on SQuAD.
_WINDOW, _OVERLAP, _LONGEST_QUESTION, _LONGEST_ANSWER = 384, 128, 64, 40
_IMPOSSIBLE = -30.0  # a logit below any that a reader gives
_INSIDE_WORD = re.compile(rf"(?<=[^\W{HAN}])(?=[^\W{HAN}])|(?<=\d)(?=[.,]\d)|(?<=\d[.,])(?=\d)")
# One piece can hold several marks, as in `5%).`, of which an answer takes only the first.
_LOOSE_END = re.compile(r"(?:[,;:]|(?<=[^\w.]|\d)\.)+$")
_UNREADABLE = re.compile(r"[\s\ud800-\udfff]")  # readers learnt from text without line breaks
_LOADING = threading.Lock()

PIECE = np.dtype([("start", np.int32), ("end", np.int32), ("opens", np.float32), ("closes", np.float32)])


class Logits(NamedTuple):
    """For each piece of the text, its characters and the logits that the answer opens and closes with it.

    A span scores the sum of the two, and `no_answer` is the score of giving none.
    """

    pieces: np.ndarray
    no_answer: float

    def edges(self, spans: Sequence[Span] | Ints) -> tuple[Floats, Floats]:
        """The logits of each span's first and last pieces. Both are very low for one that was not read."""
        starts, ends = np.array(spans, np.int64).reshape(-1, 2).T
        firsts, lasts = (
            self.pieces["end"].searchsorted(starts, "right"),
            self.pieces["start"].searchsorted(ends) - 1,
        )
        opens, closes = (np.append(self.pieces[edge], _IMPOSSIBLE) for edge in ("opens", "closes"))
        was_read = firsts <= lasts
        return opens[np.where(was_read, firsts, -1)], closes[np.where(was_read, lasts, -1)]

    def table(self) -> Floats:
        """The score of the span that opens with each piece, by the number of further pieces."""
        closes = np.append(self.pieces["closes"], np.full(_LONGEST_ANSWER, -np.inf, np.float32))
        return (
            self.pieces["opens"][:, None]
            + np.lib.stride_tricks.sliding_window_view(closes, _LONGEST_ANSWER)[:-1]
        )

    def total(self) -> float:
        """What a span's score is its log-probability above, if the text has an answer."""
        return float(logsumexp(self.table())) if len(self.pieces) else _IMPOSSIBLE

    def best_spans(self, text: str, count: int) -> dict[Span, float]:
        """Up to `count` spans with their scores, best first, each widened to whole words and values."""
        table, best = self.table(), dict[Span, float]()
        for place in np.argsort(-table, axis=None, kind="stable")[:count].tolist():
            first, further = divmod(place, _LONGEST_ANSWER)
            if np.isfinite(score := float(table[first, further])):
                start, end = _tidied(
                    text, int(self.pieces["start"][first]), int(self.pieces["end"][first + further])
                )
                if any(map(str.isalnum, text[start:end])):
                    best.setdefault(whole_value(text, (start, end), len(text)), score)
        return best


def _tidied(text: str, start: int, end: int) -> Span:
    """
    >>> text = "It rose (2.5%), to 40."
    >>> [text[slice(*_tidied(text, *span))] for span in [(11, 15), (8, 15), (4, 6), (19, 22)]]
    ['2.5%', '(2.5%)', 'rose', '40']
    """
    while _INSIDE_WORD.match(text, start):
        start -= 1
    while _INSIDE_WORD.match(text, end):
        end += 1
    words = _LOOSE_END.sub("", text[start:end])
    if words.endswith(")") and words.count(")") > words.count("("):
        words = words[:-1]
    return start, start + len(words.rstrip())


class Transformer:
    """It runs on one thread and one window at a time, so that a question's scores depend on no other's."""

    def __init__(self, files: ConvertedFiles) -> None:
        from tokenizers import Tokenizer

        onnxruntime = import_onnxruntime()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self.id = files.graph.parent.name
        try:
            self._session = onnxruntime.InferenceSession(files.graph, options, ["CPUExecutionProvider"])
            self._tokenizer = Tokenizer.from_file(str(files.tokenizer))
            self._window = min(_WINDOW, json.loads(files.config.read_bytes())["max_position_embeddings"] - 2)
        except Exception as error:  # both libraries raise the base class
            raise InputError(
                f"the model in {files.graph.parent} cannot be loaded ({error}); delete that folder to make it again"
            ) from error
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._tokenizer.encode_special_tokens = True  # `<s>` in a document is text

    def read(self, question: str, text: str) -> Logits:
        """A long text is read in overlapping windows, and each piece takes its logits from the most central."""
        pair, frame, own = self._encoded(question, text)
        pieces = np.zeros(len(own), PIECE)
        pieces["start"], pieces["end"] = np.array(pair.offsets, np.int32)[own].T
        room, no_answer = self._window - len(frame), np.inf
        overlap = min(_OVERLAP, room // 2)
        for first in range(0, max(len(own) - overlap, 1), room - overlap):
            places = np.union1d(frame, own[first : first + room])
            logits = self._run(pair, places)
            no_answer, skipped = min(no_answer, float(logits[0].sum())), overlap // 2 if first else 0
            window = pieces[first + skipped : first + room]
            window["opens"], window["closes"] = logits[~np.isin(places, frame)][skipped:].T
        is_visible = [bool(text[start:end].strip()) for start, end in pieces[["start", "end"]].tolist()]
        return Logits(pieces[np.array(is_visible, bool)], no_answer)

    def relevance(self, question: str, text: str) -> float:
        """A cross-encoder's logit that the text answers the question. It sees no more than one window."""
        pair, frame, own = self._encoded(question, text)
        return self._run(pair, np.union1d(frame, own[: self._window - len(frame)])).item()

    def _encoded(self, question: str, text: str) -> tuple[Any, Ints, Ints]:
        """The pair's encoding, the places that every window has, and those of the text."""
        pair = self._tokenizer.encode(_UNREADABLE.sub(" ", _asking(question)), _UNREADABLE.sub(" ", text))
        sequences = np.array([-1 if each is None else each for each in pair.sequence_ids])
        asked = np.flatnonzero(sequences == 0)[: min(_LONGEST_QUESTION, self._window // 4)]
        return pair, np.union1d(np.flatnonzero(sequences < 0), asked), np.flatnonzero(sequences == 1)

    def _run(self, pair: Any, places: Ints) -> Floats:
        ids, types = np.array([pair.ids, pair.type_ids], np.int64)[:, None, places]
        inputs = {"ids": ids, "types": types, "places": np.arange(len(places))[None]}
        return self._session.run(None, inputs)[0][0]


def import_onnxruntime() -> Any:
    """With its telemetry off. Its uploader reads the variable as the library starts; Windows' own heeds the call."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime


def load_transformer(name: str, task: Task = READING) -> Transformer:
    """One copy for the whole process."""
    files = converted(name, task)
    with _LOADING:
        return _loaded(files)


_loaded = lru_cache(maxsize=4)(Transformer)


def _asking(question: str) -> str:
    """Readers know no blanks, so one becomes a question word."""
    for start, end in find_blanks(question):
        return f"{question[:start]}what{question[end:]}".rstrip(" .?") + "?"
    return question.strip()
