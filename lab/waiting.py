"""Bounded polling."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


class LabError(Exception):
    """The lab could not do what was asked."""


def until(probe: Callable[[], T | None], goal: str, timeout: float = 60) -> T:
    """The probe's first true answer."""
    deadline = time.monotonic() + timeout
    while not (answer := probe()):
        if time.monotonic() > deadline:
            raise LabError(f"Waited {timeout:.0f} s in vain for {goal}.")
        time.sleep(0.05)
    return answer
