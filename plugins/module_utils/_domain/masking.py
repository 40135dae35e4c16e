"""Tells secrets from other Helm values. In doubt a value counts as secret."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

MASK = "********"
_SECRET_KEY = re.compile(
    r"pass|pwd|secret|token|credential|private_?key|auths?$|keys?$|key[-_]?data|cert|salt|dsn|licen[sc]e", re.I
)
# Free text, in which anything may stand.
_FREE_TEXT_KEY = re.compile(
    r"^(extra_?env|.*environment|.*_env|env|extraConfig|extraFiles|(string|binary)?data|.*args|cmd|command)$", re.I
)
# Lists whose items have a `key` that names a node label.
_SCHEDULING_KEY = re.compile(r"tolerations$|^matchExpressions$", re.I)
_SECRET_TEXT = re.compile(r"\n|://[^/\s]*@|[?&;]\w+=|[A-Za-z0-9+_=]{24,}")
# Masking a shorter text wherever it occurs would garble a message, and betray the text by doing so.
_SHORTEST_SCRUBBED = 6


def is_secret(path: Sequence[str], value: object, known: Collection[str] = ()) -> bool:
    if value is None or isinstance(value, bool) or value in ("", {}, []):
        return False
    return _is_credential(path, value) or str(value) in known or any(map(_FREE_TEXT_KEY.match, path))


def masked(tree: Any, path: Sequence[str] = (), known: Collection[str] = ()) -> Any:
    if isinstance(tree, Mapping):
        return {key: masked(value, (*path, str(key)), known) for key, value in tree.items()}
    if isinstance(tree, list):
        return [masked(item, path, known) for item in tree]
    return MASK if is_secret(path, tree, known) else tree


def secrets_in(tree: Any) -> set[str]:
    """The texts to strike from messages, such as an error of Helm's that quotes a value."""
    return {
        value
        for path, value in _leaves(tree, ())
        if isinstance(value, str) and len(value) >= _SHORTEST_SCRUBBED and _is_credential(path, value)
    }


def texts_in(tree: Any) -> set[str]:
    return {str(value) for _path, value in _leaves(tree, ()) if value is not None and not isinstance(value, bool)}


def scrubbed(message: str, secrets: Collection[str]) -> str:
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= _SHORTEST_SCRUBBED:
            message = message.replace(secret, MASK)
    return message


def _is_credential(path: Sequence[str], value: object) -> bool:
    if any(map(_SCHEDULING_KEY.search, path)):
        return False
    return any(map(_SECRET_KEY.search, path)) or bool(_SECRET_TEXT.search(str(value)))


def _leaves(tree: Any, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], object]]:
    if isinstance(tree, Mapping):
        for key, value in tree.items():
            yield from _leaves(value, (*path, str(key)))
    elif isinstance(tree, list):
        for item in tree:
            yield from _leaves(item, path)
    else:
        yield path, tree
