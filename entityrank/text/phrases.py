from collections.abc import Sequence

from entityrank.data.example import Example


def with_phrases(examples: Sequence[Example], pipeline: str) -> list[Example]:
    raise NotImplementedError
