"""Label selectors, as a dict or in kubectl's string form."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass

from .._errors import BadOptionError
from . import typed

_KEY = r"(?P<key>[\w./-]+)"
_FORMS = (
    rf"(?P<operator>!?)\s*{_KEY}(?P<values>)",
    rf"{_KEY}\s*(?P<operator>==|=|!=)\s*(?P<values>[\w.-]*)",
    rf"{_KEY}\s+(?P<operator>in|notin)\s*\((?P<values>[\w\s.,-]*)\)",
)
_REMEDY = "Give a dict of labels, or a string like 'team=vision,zone in (a,b)'."


@dataclass(frozen=True)
class Requirement:
    key: str
    # None asks only whether the label is there.
    values: frozenset[str] | None
    negated: bool = False

    def matches(self, labels: Mapping[str, str]) -> bool:
        found = self.key in labels and (self.values is None or labels[self.key] in self.values)
        return found != self.negated


def parse(option: str, selector: object) -> list[Requirement]:
    if isinstance(selector, Mapping) and all(isinstance(value, str | int | float) for value in selector.values()):
        requirements = [
            Requirement(typed.text(key), frozenset([_label_value(value)])) for key, value in selector.items()
        ]
    elif isinstance(selector, str):
        parts = re.split(r",(?![^()]*\))", typed.text(selector))
        requirements = [_requirement(option, selector, part.strip()) for part in parts if part.strip()]
    else:
        raise BadOptionError(option, selector, "is not a selector", _REMEDY)
    if not requirements:
        raise BadOptionError(option, selector, "is empty", _REMEDY)
    return requirements


def _label_value(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else typed.text(value)


def _requirement(option: str, selector: str, part: str) -> Requirement:
    for form in _FORMS:
        if match := re.fullmatch(form, part):
            operator = match["operator"]
            values = None if operator in ("", "!") else frozenset(map(str.strip, match["values"].split(",")))
            return Requirement(match["key"], values, negated=operator in ("!", "!=", "notin"))
    raise BadOptionError(option, selector, f"cannot be read at {part!r}", _REMEDY)
