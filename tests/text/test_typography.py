"""Text that differs only in how it was typed gets the same ranking."""

import unicodedata

import pytest

from entityrank import Example, FeatureExtractor

PASSAGE = (
    "On Monday, José Marín opened the café in Orléans. \"It's Zoë's idea,\" said Marín. "
    "The critic Zoë Adler didn't come, and she called the café 'a naïve plan' in Lyon."
)
QUESTION = "\"It's Zoë's café,\" said ___, who didn't stay in Orléans."
NAMES = ["José Marín", "Zoë Adler", "Orléans", "Lyon"]


def curly(text):
    for straight, curled in {',"': ",”", '"': "“", " '": " ‘", "'": "’"}.items():
        text = text.replace(straight, curled)
    return text


RETYPINGS = {
    "curly quotes": curly,
    "decomposed accents": lambda text: unicodedata.normalize("NFD", text),
    "doubled spaces": lambda text: text.replace(" ", "  "),
    "no-break spaces": lambda text: text.replace(" ", "\u00a0"),
    "wrapped lines": lambda text: text.replace("the ", "the\r\n"),
    **{
        blank: lambda text, b=blank: text.replace("___", b)
        for blank in ("@placeholder", "XXXXX", "[MASK]", "_")
    },
}


@pytest.mark.parametrize("candidates", [NAMES, None], ids=["given", "found"])
@pytest.mark.parametrize("retype", RETYPINGS.values(), ids=RETYPINGS)
def test_retyped_text_ranks_alike(chen_ranker, retype, candidates):
    examples = [
        Example(PASSAGE, QUESTION, candidates=candidates),
        Example(retype(PASSAGE), retype(QUESTION), candidates=candidates),
    ]
    clean, retyped = FeatureExtractor(features="chen2016").fit_transform(examples)
    assert len(clean.candidates) >= 4
    assert retyped.matrix.tolist() == clean.matrix.tolist()
    clean, retyped = chen_ranker.rank(examples)
    assert retyped.scores == clean.scores
    assert unicodedata.normalize("NFC", retyped.answer) == clean.answer
