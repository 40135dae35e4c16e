"""Puts a hub's Helm values together from their sources, on top of what is installed.

From the bottom: our defaults, values that nobody here manages, capacity, single settings, and the settings that
are a whole dict. A record in the values says which keys each source set. So a key that leaves its source is taken
back, a source that is left out keeps its keys, and every other key stays.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from ..._errors import BadOptionError
from ..._marks import read_record, write_record
from .. import values
from ..objects import Json
from ..pods import is_gpu_resource
from ..values import Path, at, get, merged
from ..wording import listing
from . import layers, spawner
from .settings import Settings
from .shape import Shape
from .spawner import SINGLEUSER

RECORD = "global.gpuCommons"
CAPACITY = "capacity"
# Settings that are a whole dict, the weakest first.
_WHOLE_VALUE_SETTINGS = ("session_env", "values_files", "extra_values")
_EXPECTED_TAINTS = ("nvidia.com/", "hub.jupyter.org")


@dataclass(frozen=True)
class Record:
    is_own: bool
    keys: dict[str, list[Path]] = field(default_factory=dict)
    pools: list[str] = field(default_factory=list)
    # Of the capacity, before a nodeSelector narrowed it.
    slots: int | None = None
    # What an adopted hub had in the two lists that capacity adds to.
    tolerations: list[Json] = field(default_factory=list)
    affinity: list[Json] = field(default_factory=list)

    @classmethod
    def of(cls, installed: Json | None) -> Record:
        stored = read_record(get(installed, RECORD), f"the hub's value {RECORD}")
        if not stored:
            tolerations, affinity = get(installed, layers.TOLERATIONS), get(installed, layers.AFFINITY)
            return cls(installed is None, tolerations=tolerations or [], affinity=affinity or [])
        stored["keys"] = {source: [tuple(path) for path in paths] for source, paths in stored["keys"].items()}
        return cls(**stored)

    def as_values(self) -> Json:
        return at(RECORD, write_record(vars(self)))


@dataclass(frozen=True)
class Composition:
    values: Json
    record: Record
    warnings: list[str]


def chosen_pools(settings: Settings, installed: Json | None) -> list[str]:
    return Record.of(installed).pools if settings.pools is None else settings.pools


def compose(shape: Shape, settings: Settings, installed: Json | None = None, quota: int | None = None) -> Composition:
    """`installed` is None for a new hub. `quota` defaults to the shape's slots."""
    old, present = Record.of(installed), installed or {}
    unmanaged = values.without(
        present, [(*RECORD.split("."),), *(path for paths in old.keys.values() for path in paths)]
    )
    unmanaged = _without_gpu_requests(unmanaged, shape)
    base = merged(layers.for_every_hub(), layers.for_own_hub() if old.is_own else {}, unmanaged)

    capacity = layers.from_capacity(shape, shape.slots if quota is None else quota, old.tolerations, old.affinity)
    given = {name: tree for name in _WHOLE_VALUE_SETTINGS if (tree := _whole_value(settings, name)) is not None}
    kept = {name: values.only(present, old.keys.get(name, [])) for name in _WHOLE_VALUE_SETTINGS}
    single = layers.from_settings(settings, merged(base, *kept.values()), old.is_own)
    asked = merged(single, *given.values())
    whole = {name: given[name] if name in given else _yielding_to(asked, kept[name]) for name in _WHOLE_VALUE_SETTINGS}
    sources = {CAPACITY: capacity, "settings": single, **whole}
    if old.is_own and not layers.shm_volume(base) and _takes_default_shm(merged(base, *sources.values())):
        sources = {"default_shm": layers.shared_memory(layers.DEFAULT_SHM), **sources}

    result = merged(base, *sources.values())
    sets_cpu, sets_memory = (
        old.is_own or limit is not None for limit in (settings.session_cpu, settings.session_memory)
    )
    result = merged(result, layers.small_guarantees(result, sets_cpu, sets_memory))
    _check_guarantees(result)
    record = Record(
        old.is_own,
        _owned_keys(sources, result),
        chosen_pools(settings, installed),
        shape.slots,
        old.tolerations,
        old.affinity,
    )
    return Composition(result, record, list(_warnings(result, capacity, shape)))


def _whole_value(settings: Settings, name: str) -> Json | None:
    tree: Json | None = getattr(settings, name)
    return at(f"{SINGLEUSER}.extraEnv", tree) if name == "session_env" and tree else tree


def _without_gpu_requests(tree: Json, shape: Shape) -> Json:
    """Takes out what would contradict the capacity: other GPU resources, and the old name of the quota."""
    stale = [
        (*path.split("."), name)
        for path in (layers.LIMITS, layers.GUARANTEES)
        for name, amount in (get(tree, path) or {}).items()
        if (is_gpu_resource(name) or name in shape.resources) and str(amount) != shape.resources.get(name)
    ]
    return values.without(tree, [*stale, ("config", "BinderHub", "pod_quota")])


def _takes_default_shm(tree: Json) -> bool:
    """Not where the user mounts a volume of their own there, or has emptied either list."""
    has_lists = all(get(tree, path, True) for path in (layers.VOLUMES, layers.MOUNTS))
    return has_lists and layers.shm_volume(tree) in (None, layers.SHM_NAME)


def _yielding_to(asked: Json, kept: Json) -> Json:
    """What a source set in an earlier run, without the keys that this run sets."""
    paths = dict(values.leaves(asked))
    branches = {path[:length] for path in paths for length in range(1, len(path) + 1)}
    overlapping = [
        path
        for path, _value in values.leaves(kept)
        if path in branches or any(path[:length] in paths for length in range(1, len(path)))
    ]
    return values.without(kept, overlapping)


def _check_guarantees(tree: Json) -> None:
    for kind in ("cpu", "memory"):
        limit, guarantee = (get(tree, f"{SINGLEUSER}.{kind}.{bound}") for bound in ("limit", "guarantee"))
        if limit and guarantee:
            option = f"session_{kind}"
            sizes = [amount if kind == "cpu" else spawner.memory_size(option, amount) for amount in (limit, guarantee)]
            if sizes[1] > sizes[0]:
                problem = f"is above the limit of {limit}, so no session could start"
                raise BadOptionError(f"{option}_guarantee", guarantee, problem, f"Lower it, or raise {option}.")


def _owned_keys(sources: dict[str, Json], result: Json) -> dict[str, list[Path]]:
    """Each key belongs to the strongest source that set it. A single setting is simply left in place."""
    final = dict(values.leaves(result))
    owners = {path: name for name, tree in sources.items() for path, _value in values.leaves(tree) if path in final}
    keys = {name: sorted(path for path, owner in owners.items() if owner == name) for name in sources}
    return {name: paths for name, paths in keys.items() if paths and name != "settings"}


def _warnings(result: Json, capacity: Json, shape: Shape) -> Iterator[str]:
    final = dict(values.leaves(result))
    overridden = [path for path, value in values.leaves(capacity) if str(final.get(path)) != str(value)]
    overridden += [
        (*layers.LIMITS.split("."), name)
        for name, amount in (get(result, layers.LIMITS) or {}).items()
        if amount and is_gpu_resource(name) and name not in shape.resources
    ]
    if overridden:
        yield (
            f"Your own values override what the capacity asks for, so sessions may not fit the slots: "
            f"{listing([values.show_path(path) for path in overridden])}. "
            "Take those keys out of values_files and extra_values; give an empty one to clear it."
        )
    if get(result, layers.FAILURE_LIMIT) != 0:
        yield f"{layers.FAILURE_LIMIT} is not 0, so a few launches on a full cluster can stop the hub. Set it to 0."
    has_login = get(result, "registry.password") or get(result, "config.BinderHub.buildDockerConfig")
    if get(result, "config.BinderHub.use_registry", True) and not has_login:
        yield (
            "No registry login is given, so built images can be pushed only to a registry that needs none. "
            "Set binderhub_registry_username and binderhub_registry_password."
        )
    foreign = [key for item in shape.tolerations if not (key := item.get("key", "all")).startswith(_EXPECTED_TAINTS)]
    if foreign:
        yield (
            f"Sessions tolerate the taints {listing(foreign)}, to reach all GPU nodes. To keep them off such nodes, "
            "put those in a pool of their own and leave it out of binderhub_pools."
        )
