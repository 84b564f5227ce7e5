"""Lines of tokens, as the published cloze data sets have them."""

from entityrank._runtime.text_file import composed
from entityrank.data.records import joined_placeholder


def tokens(line: str) -> str:
    """Return a line with single spaces between its tokens."""
    return joined_placeholder(" ".join(composed(line).split()))
