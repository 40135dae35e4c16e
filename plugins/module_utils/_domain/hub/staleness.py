"""Whether an installed hub still fits the capacity."""

from __future__ import annotations

from ..._errors import GpuCommonsError
from ..objects import Json
from ..pods import is_gpu_resource
from ..values import get
from . import fit
from .gpu_sessions import QUOTA
from .record import Record
from .shape import Shape
from .spawner import LIMITS


def gpu_requests(installed: Json) -> dict[str, str]:
    limits = get(installed, LIMITS) or {}
    return {name: str(amount) for name, amount in limits.items() if is_gpu_resource(name) and amount}


def quota(installed: Json) -> int | None:
    found: int | None = get(installed, "config.BinderHub.pod_quota", get(installed, QUOTA))
    return found


def why_stale(installed: Json, capacity: list[Json]) -> str | None:
    by_hand: list[Json] = [{"pools": [], "resources": gpu_requests(installed), "slots": quota(installed)}]
    shapes = [shape for shape in Record.of(installed).shapes or by_hand if shape["resources"]]
    reasons = [reason for shape in shapes for reason in _reasons(installed, shape, capacity)]
    return "; ".join(dict.fromkeys(reasons)) or None


def _reasons(installed: Json, counted_on: Json, capacity: list[Json]) -> list[str]:
    asked = counted_on["resources"]
    fitting = [entry for entry in capacity if set(get(entry, "resources") or {}) == set(asked)]
    if not fitting:
        return [f"its sessions ask for {', '.join(asked)}, which no pool offers, so new ones stay Pending"]
    try:
        shape = Shape.choose(fitting, counted_on["pools"])
    except GpuCommonsError:
        return [f"its pools ({', '.join(counted_on['pools']) or 'all'}) no longer offer one kind of session"]
    reasons = [str(error).rstrip(".") for error in fit.misfits(installed, shape.entries)]
    if counted_on["slots"] not in (None, shape.slots):
        reasons.insert(
            0, f"its quota is {quota(installed) or counted_on['slots']}, and its pools have {shape.slots} slots"
        )
    return reasons
