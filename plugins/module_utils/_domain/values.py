"""Helm values as trees. A list whose items all have a name is a branch like a map, with the names as keys."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator, Mapping
from copy import deepcopy
from typing import Any

from .masking import masked
from .objects import Json

Path = tuple[str, ...]
_ABSENT: Any = object()


def at(path: str, value: object) -> Json:
    """A tree that holds one value, or nothing if that is None."""
    key, _dot, rest = path.partition(".")
    return {} if value is None else {key: at(rest, value) if rest else value}


def get(tree: Any, path: str, missing: Any = None) -> Any:
    for key in path.split("."):
        if not isinstance(tree, Mapping) or key not in tree:
            return missing
        tree = tree[key]
    return tree


def merged(*layers: Json) -> Json:
    """Later layers win. A null stays, since to Helm it removes the chart's default."""
    result: Json = {}
    for layer in layers:
        result = _merge(result, layer)
    return deepcopy(result)


def same(left: Any, right: Any) -> bool:
    """As JSON sees it: 1 and 1.0 are equal, 1 and true are not."""
    if isinstance(left, Mapping) and isinstance(right, Mapping):
        return left.keys() == right.keys() and all(same(left[key], right[key]) for key in left)
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(same, left, right))
    return bool(left == right) and isinstance(left, bool) == isinstance(right, bool)


def leaves(tree: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """An item of a named list has the key `[name]`, and its own name is no leaf unless it is all there is."""
    branches = _branches(tree)
    if branches and path and path[-1].startswith("[") and len(branches) > 1:
        branches = {key: branch for key, branch in branches.items() if key != "name"}
    if not branches and path:
        yield path, tree
    for key, branch in (branches or {}).items():
        yield from leaves(branch, (*path, key))


def only(tree: Json, paths: Collection[Path]) -> Json:
    return _filter(tree, (), set(paths), keep=True) or {}


def without(tree: Json, paths: Collection[Path]) -> Json:
    return _filter(tree, (), set(paths), keep=False) or {}


def show_path(path: Path) -> str:
    return ".".join(path).replace(".[", "[")


def differences(old: Json, new: Json, known_secrets: Collection[str] = ()) -> tuple[str, str]:
    """One line for each changed key, before and after, with secrets masked."""
    before, after = dict(leaves(old)), dict(leaves(new))
    lines: tuple[list[str], list[str]] = ([], [])
    for path in sorted(before.keys() | after.keys()):
        pair = (before.get(path, _ABSENT), after.get(path, _ABSENT))
        if same(*pair):
            continue
        shown = [masked(value, path, known_secrets) if value is not _ABSENT else value for value in pair]
        # What a secret replaces, or is replaced by, is likely a secret too.
        is_secret = any(left is not right and not same(left, right) for left, right in zip(pair, shown, strict=True))
        for side, label, value in zip(lines, ("old", "new"), pair, strict=True):
            if value is not _ABSENT:
                side.append(f"{show_path(path)}: {f'******** ({label})' if is_secret else json.dumps(value)}")
    return "\n".join(lines[0]), "\n".join(lines[1])


def _branches(tree: Any) -> dict[str, Any] | None:
    if isinstance(tree, Mapping):
        return dict(tree)
    if isinstance(tree, list) and all(isinstance(item, Mapping) and isinstance(item.get("name"), str) for item in tree):
        # One volume can be mounted in several places, so a later mount of a name is told apart by its place.
        branches: dict[str, Any] = {}
        for item in tree:
            key = f"[{item['name']}]"
            branches[f"[{item['name']}:{item.get('mountPath')}]" if key in branches else key] = item
        return branches if len(branches) == len(tree) else None
    return None


def _merge(base: Any, layer: Any, name: str = "") -> Any:
    below, above = _branches(base), _branches(layer)
    if below is None or above is None or isinstance(base, list) != isinstance(layer, list) or layer == []:
        return layer
    if name.lower().endswith(("volumes", "env")) and isinstance(base, list):
        # A volume or a variable has one source, so one of another kind replaces it.
        below |= {
            key: item for key, item in above.items() if len(item) > 1 and item.keys() != below.get(key, {}).keys()
        }
    result = below | {key: _merge(below.get(key), branch, key) for key, branch in above.items()}
    return list(result.values()) if isinstance(base, list) else result


def _filter(tree: Any, path: Path, paths: set[Path], keep: bool) -> Any:
    branches = _branches(tree)
    if not branches:
        return tree if not path or (path in paths) == keep else _ABSENT
    is_item = bool(path) and path[-1].startswith("[") and len(branches) > 1
    kept = {
        key: result
        for key, branch in branches.items()
        if not (is_item and key == "name") and (result := _filter(branch, (*path, key), paths, keep)) is not _ABSENT
    }
    if not kept:
        return _ABSENT if path else {}
    if isinstance(tree, list):
        return list(kept.values())
    return {"name": tree["name"], **kept} if is_item else kept
