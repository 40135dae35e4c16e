"""What pods hold, and why they do not run."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

from .objects import Json, dig, full_name, is_ready, quantity

UNFINISHED = "status.phase!=Succeeded,status.phase!=Failed"


@dataclass(frozen=True)
class Holder:
    """A pod that holds slots of one resource on a node."""

    pod: str
    node: str
    resource: str
    slots: int


def is_gpu_resource(name: str) -> bool:
    return name in ("nvidia.com/gpu", "nvidia.com/gpu.shared") or name.startswith("nvidia.com/mig-")


def holders(pod: Json) -> list[Holder]:
    node = pod["spec"].get("nodeName")
    if not node or dig(pod, "status", "phase") in ("Succeeded", "Failed"):
        return []
    return [Holder(full_name(pod), node, resource, slots) for resource, slots in _reserved(pod["spec"]).items()]


def why_not_ready(pod: Json) -> str | None:
    if is_ready(pod):
        return None
    status = pod.get("status", {})
    for condition in status.get("conditions", []):
        if condition.get("reason") == "Unschedulable":
            return f"cannot be scheduled ({condition.get('message', 'no reason given')})"
    for container in (*status.get("initContainerStatuses", []), *status.get("containerStatuses", [])):
        if not container.get("ready"):
            reason = dig(container, "state", "waiting", "reason") or dig(container, "state", "terminated", "reason")
            return f"is held at container {container['name']} ({reason or 'running, not ready'})"
    return f"is {status.get('phase', 'Pending')} and not ready"


def _reserved(spec: Json) -> Counter[str]:
    """As the scheduler counts: init containers run one by one, and sidecars stay beside all that follow."""
    sidecars: Counter[str] = Counter()
    peak: Counter[str] = Counter()
    for container in spec.get("initContainers", []):
        if container.get("restartPolicy") == "Always":
            sidecars += _asked(container)
        else:
            peak |= sidecars + _asked(container)
    return peak | sum(map(_asked, spec["containers"]), sidecars)


def _asked(container: Json) -> Counter[str]:
    limits = dig(container, "resources", "limits") or {}
    return Counter({name: int(quantity(amount)) for name, amount in limits.items() if is_gpu_resource(name)})
