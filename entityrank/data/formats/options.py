"""What MCTest and RACE share: a list of options, and a letter for the right one."""

from string import ascii_uppercase
from typing import Any

from entityrank.data.example import Candidate, Example, with_one_blank
from entityrank.data.fields import as_text, is_missing, wrong_type

_NO_TEXT = "…"  # a few published options were pictures


def multiple_choice(passage: Any, question: Any, options: Any, letter: Any, id: str) -> Example:
    """Options that repeat become one candidate, and an empty question is a bare blank."""
    if not isinstance(options, list):
        raise wrong_type("a question's options", "a list", options)
    names = [
        "" if is_missing(option) else " ".join(as_text(option, "an option").split()) for option in options
    ]
    by_letter = dict(zip(ascii_uppercase, names, strict=False))
    if letter is not None and str(letter).strip().upper() not in by_letter:
        raise wrong_type("an answer", f"one of the letters {', '.join(by_letter)}", letter)
    return Example(
        as_text(passage, "the passage"),
        "_" if is_missing(question) else with_one_blank(as_text(question, "the question")),
        id,
        answers=() if letter is None else (by_letter[letter.strip().upper()] or _NO_TEXT,),
        candidates=tuple(Candidate(name or _NO_TEXT) for name in dict.fromkeys(names)),
    )
