"""What several layers ask of tokens."""

from entityrank.text.arrays import NOT_CONTENT, Bools, Tokens


def spellings(text: str, tokens: Tokens) -> list[str]:
    return [text[start:end] for start, end in tokens[["start", "end"]].tolist()]


def is_content(tokens: Tokens) -> Bools:
    return tokens["traits"] & NOT_CONTENT == 0
