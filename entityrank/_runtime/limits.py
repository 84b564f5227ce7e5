"""The sizes past which input is refused. docs/formats.md and docs/documents.md state them."""

from entityrank.errors import InputError

MOST_PASSAGE_CHARACTERS = 2_000_000
MOST_QUESTION_CHARACTERS = 5_000
MOST_CANDIDATES = 20_000
MOST_OPTIONS = 200  # the templates for multiple choice set each against every other
MOST_RECORD_CHARACTERS = 20_000_000
MOST_OBJECT_CHARACTERS = 500_000_000  # SQuAD's training file is one line of 30 million
MOST_TEXT_CHARACTERS = 250_000_000  # of a plain text file or a workbook
MOST_DOCUMENT_BYTES = 500_000_000  # a PDF or an Office file, with its pictures
MOST_MARKUP_BYTES = 50_000_000  # its XML or one of its streams, decompressed
MOST_WORKBOOK_MARKUP_BYTES = 1_500_000_000  # it is read a row at a time
MOST_WORKBOOK_CELLS = 10_000_000
MOST_WORD_MARKUP_BYTES = 20_000_000  # it is parsed whole, in many times as much memory
MOST_BLANK_LINES = 100_000  # in a row
MOST_JSON_LEVELS = 100


def check_count(count: int, most: int, what: str, unit: str, remedy: str) -> None:
    if count > most:
        raise InputError(f"{what} has {count:,} {unit}, over the limit of {most:,}; {remedy}")


FREE_BYTES, MOST_EXPANSION = 64_000_000, 300


def check_expansion(place: object, stored: int, expanded: int) -> None:
    """Text shrinks about fourfold, and questions that repeat their passage up to a hundredfold."""
    if expanded > FREE_BYTES + MOST_EXPANSION * stored:
        raise InputError(
            f"{place}: decompressed, this is over the limit of {MOST_EXPANSION} times its size plus "
            f"{FREE_BYTES // 10**6} MB; if you trust it, decompress it first"
        )
