"""The limit on what a compressed file may hold. docs/formats.md states it."""

from entityrank.errors import InputError

FREE_BYTES, MOST_EXPANSION = 64_000_000, 300


def check_expansion(place: object, stored: int, expanded: int) -> None:
    """Text shrinks about fourfold, and questions that repeat their passage up to a hundredfold."""
    if expanded > FREE_BYTES + MOST_EXPANSION * stored:
        raise InputError(
            f"{place}: decompressed, this is over the limit of {MOST_EXPANSION} times its size plus "
            f"{FREE_BYTES // 10**6} MB; if you trust it, decompress it first"
        )
