"""Our sentences as spaCy is given them: already tokenised, with a stand-in name for markers and the blank."""

from collections.abc import Collection, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from entityrank._runtime.jit import kernel
from entityrank.text.arrays import BLANK, MARKER, Tokens, mix
from entityrank.text.languages import get_language
from entityrank.text.normalization import plain_spelling
from entityrank.text.spacy_pipeline import run_pipeline

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

_BATCH_SENTENCES = 64


class Sentence(NamedTuple):
    """Some tokens, and the text that their offsets point into."""

    text: str
    tokens: Tokens


@kernel
def sentence_key(tokens: Tokens) -> int:
    """Equal for sentences that spaCy would see alike."""
    key = 0
    for token in tokens:
        key = mix(key, 0 if token.traits & (MARKER | BLANK) else token.form)
    return key


def pipe_sentences(
    nlp: "Language", sentences: Mapping[int, Sentence], without: Collection[str] = ()
) -> Iterator[tuple[int, "Doc"]]:
    """Each key with its sentence's `Doc`, shortest first, since spaCy is quickest on batches of one length."""
    from spacy.tokens import Doc

    stand_in = get_language(str(nlp.lang)).stand_in

    def as_doc(key: int) -> Doc:
        text, tokens = sentences[key]
        words = [
            stand_in
            if traits & (MARKER | BLANK)
            else plain_spelling(text[start:end]).encode(errors="replace").decode()
            for start, end, traits in tokens[["start", "end", "traits"]].tolist()
        ]
        starts: Any = np.full(len(words), -1, np.int64)
        starts[0] = 1
        return Doc(nlp.vocab, words=words).from_array(["SENT_START"], starts.view(np.uint64))

    keys = sorted(sentences, key=lambda key: len(sentences[key].tokens))
    yield from zip(keys, run_pipeline(nlp, map(as_doc, keys), without, _BATCH_SENTENCES), strict=True)
