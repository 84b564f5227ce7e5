"""The integer records that text becomes."""

from typing import Annotated, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from entityrank._runtime.jit import kernel

Floats = NDArray[np.float32]
Ints = NDArray[np.integer[Any]]  # of any width, which numba converts freely
Bools = NDArray[np.bool_]
Records = NDArray[np.void]  # numba reads their fields as attributes

# `form`, `word` and `stem` are hashes of the token as written, in lower case, and stemmed. They mean the
# same in every process. `start` and `end` are character offsets; `candidate` is -1 outside a mention.
TOKEN = np.dtype(
    [(name, np.int64) for name in ("form", "word", "stem")]
    + [(name, np.int32) for name in ("start", "end", "sentence", "candidate", "traits")],
    align=True,
)
# `start` and `end` count tokens. Mentions are in reading order.
MENTION = np.dtype([(name, np.int32) for name in ("candidate", "start", "end", "sentence")])
# `head` is the distance to the token's head, 0 at a root. `label` is 0 where nothing was parsed.
ARC = np.dtype([(name, np.int32) for name in ("head", "label", "tag")])

Tokens = Annotated[Records, TOKEN]
Mentions = Annotated[Records, MENTION]
Arcs = Annotated[Records, ARC]

# The first term numbers stand for classes of tokens; the words follow, commonest first.
EDGE, NAME, THE_BLANK, RARE_NUMBER, RARE_WORD, FIRST_WORD = range(6)

# `symbol` is `term`, except that names are all NAME: what is learnt of one book's people fits no other.
TERM = np.dtype([("term", np.int32), ("symbol", np.int32), ("idf", np.float32)])
Terms = Annotated[Records, TERM]

# The token flags, which are the bits of `traits`.
STOP = 1 << 0
PUNCTUATION = 1 << 1
MARKER = 1 << 2  # an anonymised entity
BLANK = 1 << 3
CAPITAL = 1 << 4
NUMBER = 1 << 5
TERMINAL = 1 << 6
OPENS_QUOTE = 1 << 7
CLOSES_QUOTE = 1 << 8
CLOSES_BRACKET = 1 << 9
QUOTED = 1 << 10
MASCULINE = 1 << 11
FEMININE = 1 << 12
PRONOUN = 1 << 13
SPEECH = 1 << 14
NOT_CONTENT = STOP | PUNCTUATION | BLANK


class Lexicon(Protocol):
    """What numbers words: the fitted vocabulary."""

    def look_up(self, tokens: Tokens) -> Terms: ...


def named_columns(names: str) -> Any:
    """The dtype of records of floats, so that a kernel can fill a template's columns by name."""
    return np.dtype([(name, np.float32) for name in names.split()])


def as_matrix(records: Records) -> Floats:
    """Records of `named_columns`, as a row each."""
    return records.view(np.float32).reshape(len(records), records.itemsize // 4)


def spellings(text: str, tokens: Tokens) -> list[str]:
    return [text[start:end] for start, end in tokens[["start", "end"]].tolist()]


def is_content(tokens: Tokens) -> Bools:
    return tokens["traits"] & NOT_CONTENT == 0


def with_stop_word_names(question: Tokens) -> Tokens:
    """A copy in which a capital makes a stop word count, as in "What is The Who?". A title's capitals do not."""
    tokens = question.copy()
    later = tokens[1:]
    is_stop, is_capital = later["traits"] & STOP > 0, later["traits"] & CAPITAL > 0
    if (is_stop & ~is_capital).any():
        later["traits"][is_stop & is_capital & (later["end"] - later["start"] > 1)] ^= STOP
    return tokens


@kernel
def mix(left: Any, right: Any) -> int:
    """A non-negative hash of two integers, in that order."""
    value = np.uint64(left) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(right) + np.uint64(1)
    value = (value ^ (value >> np.uint64(31))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(29))) * np.uint64(0x94D049BB133111EB)
    return np.int64(value >> np.uint64(1))  # type: ignore[return-value]


@kernel
def slot_of(keys: Ints, key: int) -> int:
    """Where a key is, or would go, in a hash table whose size is a power of two and whose free slots hold 0."""
    slot = (key >> 8) & (len(keys) - 1)
    while keys[slot] != key and keys[slot] != 0:
        slot = (slot + 1) & (len(keys) - 1)
    return slot
