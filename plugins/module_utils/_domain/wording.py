"""Pieces of messages."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

MOST_LISTED = 10


def listing(items: Sequence[str], separator: str = ", ") -> str:
    """Names the first few, so that a message about a thousand nodes can still be read."""
    more = [f"and {len(items) - MOST_LISTED} more"] if len(items) > MOST_LISTED else []
    return separator.join([*items[:MOST_LISTED], *more])


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def suggestion(typed: str, valid: Iterable[str]) -> str:
    """A remedy for a name that is not among the valid ones."""
    names = sorted(valid)
    nearest = get_close_matches(typed.lower(), names, n=1)
    return (f"Did you mean {nearest[0]}? " if nearest else "") + f"Choose from: {listing(names)}."
