"""The administrator's intent: how the GPUs of which nodes are shared."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from .._errors import BadOptionError, GpuCommonsError
from . import selectors, typed
from .capacity import DEFAULT_POOL
from .selectors import Requirement
from .wording import suggestion

GPU = "nvidia.com/gpu"
CONFIG_LABEL = "nvidia.com/device-plugin.config"
PRODUCT_LABEL = f"{GPU}.product"
REPLICAS_LABEL = f"{GPU}.replicas"
STRATEGY_LABEL = f"{GPU}.sharing-strategy"
SHARED_SUFFIX = "-SHARED"

NONE, TIME_SLICING, MPS = "none", "time-slicing", "mps"
# YAML reads a bare `off` or `no` as false.
_STRATEGIES = dict.fromkeys(("none", "off", "false", "unshared"), NONE)
_STRATEGIES |= dict.fromkeys(("timeslicing", "timesharing"), TIME_SLICING)
MOST_SESSIONS_PER_GPU = 1000
_DETAILS = ("sessions_per_gpu", "rename", "refuse_multi_slot_requests")


@dataclass(frozen=True)
class Sharing:
    """How a node's whole GPUs are shared."""

    strategy: str = NONE
    sessions_per_gpu: int = 1
    rename: bool = False
    refuse_multi_slot_requests: bool = False

    @property
    def resource(self) -> str:
        return f"{GPU}.shared" if self.rename else GPU


@dataclass(frozen=True)
class Wanted:
    """The sharing options of the cluster or of one pool. None means unmanaged."""

    strategy: str
    sessions_per_gpu: int | None = None
    rename: bool | None = None
    refuse_multi_slot_requests: bool | None = None
    # Where the options stand, for messages.
    prefix: str = ""

    @classmethod
    def from_options(cls, options: Mapping[str, Any], prefix: str = "") -> Wanted | None:
        given = {name: options[name] for name in ("strategy", *_DETAILS) if options.get(name) not in (None, "")}
        if not given:
            return None
        if "strategy" not in given:
            name, value = next(iter(given.items()))
            raise BadOptionError(prefix + name, value, "is given without a strategy", "Add strategy: time-slicing.")
        strategy = typed.choice(f"{prefix}strategy", given["strategy"], _STRATEGIES)
        count = given.get("sessions_per_gpu")
        if count is not None:
            count = typed.whole_number(f"{prefix}sessions_per_gpu", count, 1, MOST_SESSIONS_PER_GPU)
        # A count beside `none` is let pass, so that one changed variable turns sharing off.
        if strategy == NONE or count == 1:
            return cls(NONE, prefix=prefix)
        return cls(strategy, count, given.get("rename"), given.get("refuse_multi_slot_requests"), prefix)

    def applied_to(self, present: Sharing | None) -> Sharing | None:
        """Fills in what is unmanaged. None when there is no count to go by."""
        if self.strategy == NONE:
            return Sharing()
        if present is None or present.strategy != self.strategy:
            rename = present is not None and present.rename
            present = Sharing(self.strategy, 0, rename, refuse_multi_slot_requests=True)
        changes = {name: getattr(self, name) for name in _DETAILS if getattr(self, name) is not None}
        result = replace(present, **changes)
        return result if result.sessions_per_gpu else None

    def is_met_by(self, present: Sharing | None) -> bool:
        return present is not None and self.applied_to(present) == present


@dataclass(frozen=True)
class Pool:
    name: str
    wanted: Wanted
    nodes: list[str] | None
    selector: object

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> Pool:
        name = typed.text(options["name"])
        if name == DEFAULT_POOL or not re.fullmatch(r"[A-Za-z0-9]([\w.-]{0,48}[A-Za-z0-9])?", name, re.ASCII):
            remedy = f"Use at most 50 letters, digits and inner '-', '_' or '.', and not the word {DEFAULT_POOL}."
            raise BadOptionError("pools.name", options["name"], "cannot name a pool", remedy)
        wanted = Wanted.from_options(options, f"pools[{name}].")
        if wanted is None:
            raise BadOptionError("pools", name, "has no strategy", "Give it one: a pool inherits no sharing option.")
        nodes, selector = options.get("nodes"), options.get("selector")
        if (nodes is None) == (selector is None):
            raise BadOptionError("pools", name, "needs either nodes or a selector", "Give exactly one of the two.")
        return cls(name, wanted, None if nodes is None else typed.names(nodes), selector)

    def members(self, gpu_nodes: Mapping[str, Mapping[str, str]], other_nodes: Mapping[str, object]) -> list[str]:
        if self.nodes is None:
            return self._selected(gpu_nodes)
        option = f"pools[{self.name}].nodes"
        if not self.nodes:
            raise BadOptionError(option, self.nodes, "names no node", "Name one, or remove the pool.")
        for node in self.nodes:
            if node not in gpu_nodes:
                problem = "has no GPU that NVIDIA's device plugin serves" if node in other_nodes else "is not a node"
                raise BadOptionError(option, node, problem, suggestion(node, gpu_nodes))
        return sorted(self.nodes)

    def _selected(self, gpu_nodes: Mapping[str, Mapping[str, str]]) -> list[str]:
        option = f"pools[{self.name}].selector"
        requirements = [_stable(option, self.selector, item) for item in selectors.parse(option, self.selector)]
        found = [name for name, labels in gpu_nodes.items() if all(item.matches(labels) for item in requirements)]
        if not found:
            remedy = "Compare it with `kubectl get nodes --show-labels`."
            raise BadOptionError(option, self.selector, "matches no GPU node", remedy)
        return sorted(found)


@dataclass(frozen=True)
class Intent:
    default: Wanted | None
    pools: list[Pool] | None

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> Intent:
        default = Wanted.from_options(options)
        if options["pools"] is None and default is None:
            raise GpuCommonsError("Neither strategy nor pools is given.", "Give one, such as strategy: time-slicing.")
        pools = None if options["pools"] is None else [Pool.from_options(pool) for pool in options["pools"]]
        names = [pool.name for pool in pools or []]
        for name in names:
            if names.count(name) > 1:
                raise BadOptionError("pools.name", name, "names two pools", "Give each pool its own name.")
        return cls(default, pools)

    def pool_of_nodes(
        self, gpu_nodes: Mapping[str, Mapping[str, str]], other_nodes: Mapping[str, object]
    ) -> dict[str, str]:
        """The pool of each node that is in one. `gpu_nodes` maps names to labels."""
        pool_of: dict[str, str] = {}
        for pool in self.pools or []:
            for node in pool.members(gpu_nodes, other_nodes):
                if node in pool_of:
                    problem = f"is in two pools, {pool_of[node]} and {pool.name}"
                    raise BadOptionError("pools", node, problem, "Keep each node in one pool.")
                pool_of[node] = pool.name
        return pool_of


def _stable(option: str, selector: object, requirement: Requirement) -> Requirement:
    """A pool must find the same nodes after the run as before it."""
    if requirement.key in (CONFIG_LABEL, REPLICAS_LABEL, STRATEGY_LABEL):
        problem = f"uses {requirement.key}, which sharing itself changes"
        raise BadOptionError(option, selector, problem, f"Select on a label that stays, such as {PRODUCT_LABEL}.")
    if requirement.key == PRODUCT_LABEL and requirement.values:
        models = {value.removesuffix(SHARED_SUFFIX) for value in requirement.values}
        return replace(requirement, values=frozenset(models | {model + SHARED_SUFFIX for model in models}))
    return requirement
