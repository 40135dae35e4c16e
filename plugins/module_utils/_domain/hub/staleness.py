"""Whether an installed hub still fits the capacity."""

from __future__ import annotations

from ..._errors import GpuCommonsError
from ..objects import Json
from ..pods import is_gpu_resource
from ..values import get
from . import layers
from .compose import Record
from .shape import Shape


def gpu_requests(installed: Json) -> dict[str, str]:
    limits = get(installed, layers.LIMITS) or {}
    return {name: str(amount) for name, amount in limits.items() if is_gpu_resource(name) and amount}


def quota(installed: Json) -> int | None:
    found: int | None = get(installed, "config.BinderHub.pod_quota", get(installed, layers.QUOTA))
    return found


def why_stale(installed: Json, capacity: list[Json]) -> str | None:
    asked, record = gpu_requests(installed), Record.of(installed)
    if not asked:
        return None
    fitting = [entry for entry in capacity if set(get(entry, "resources") or {}) == set(asked)]
    if not fitting:
        return f"its sessions ask for {', '.join(asked)}, which no pool offers, so new ones stay Pending"
    try:
        slots = Shape.choose(fitting, record.pools).slots
    except GpuCommonsError:
        return f"its pools ({', '.join(record.pools) or 'all'}) no longer offer one kind of session"
    if (record.slots or quota(installed)) not in (None, slots):
        return f"its launch quota is {quota(installed)}, and its pools have {slots} slots"
    return None
