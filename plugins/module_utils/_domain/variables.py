"""Finds variables that were meant for a role and are misspelt. Ansible would ignore them."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from difflib import get_close_matches

# The prefix makes any two of a role's names look alike, so what follows it is compared alone.
_LIKENESS_AFTER_PREFIX, _LIKENESS_OF_WHOLE = 0.8, 0.9


def near_misses(defined: Iterable[str], valid: Collection[str], prefixes: Collection[str]) -> dict[str, str]:
    """Each defined name that nearly matches a valid one, with that one."""
    found = {name: _nearest(name.lower(), valid, prefixes) for name in defined if name not in valid and name[0] != "_"}
    return {name: nearest for name, nearest in sorted(found.items()) if nearest}


def _nearest(name: str, valid: Collection[str], prefixes: Collection[str]) -> str | None:
    if any(name.endswith(f"_{other}") or name in (f"{other}_vault", f"{other}_file") for other in valid):
        # Such as vault_binderhub_registry_password: a variable of the user's that feeds one of ours.
        return None
    prefix = next((prefix for prefix in prefixes if name.startswith(prefix)), "")
    endings = [other.removeprefix(prefix) for other in valid if other.startswith(prefix)]
    likeness = _LIKENESS_AFTER_PREFIX if prefix else _LIKENESS_OF_WHOLE
    matches = get_close_matches(name.removeprefix(prefix), endings, n=1, cutoff=likeness)
    return prefix + matches[0] if matches else None
