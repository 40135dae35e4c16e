"""The errors that reach a user. Each has a cause and a remedy."""

from __future__ import annotations

from typing import Any


class GpuCommonsError(Exception):
    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(f"{cause} {remedy}")
        self.cause = cause
        self.remedy = remedy
        # What the module had done by then, as results.
        self.progress: dict[str, Any] = {}


class BadOptionError(GpuCommonsError):
    def __init__(self, option: str, value: object, problem: str, remedy: str) -> None:
        super().__init__(f"{option}: {value!r} {problem}.", remedy)


class MissingPrerequisiteError(GpuCommonsError):
    """Something is absent that an earlier task could have made, so check mode warns instead of failing."""


class StaleReadError(GpuCommonsError):
    """An object changed between our read and our write, so the plan must be made again."""
