"""What the plugin and GFD make a Node show."""

import time

from lab.api import NODES, Json
from lab.hardware import Machine, fault
from lab.simulator.mirror import Mirror
from lab.simulator.nvidia_parser import GPU, Effect

# On a real node, five minutes and up to a minute.
CAPACITY_GRACE = 5.0
LABEL_LAG = 0.3


class GpuNode:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._capacity: dict[str, int] = {}
        self._registered_at: dict[str, float] = {}
        self._published: Json = {}
        self._labels_current_at = time.monotonic()

    def advertise(self, cluster: Mirror, node: Json, plugin: Effect | None) -> None:
        """A resource whose plugin is gone stays on the node: allocatable drops to 0 at once, and capacity later."""
        now, cards = time.monotonic(), self._machine.gpus + self._machine.other_gpus
        allocatable = dict.fromkeys(self._capacity, 0)
        if plugin:
            self._registered_at[plugin.resource] = now
            self._capacity[plugin.resource] = cards * plugin.advertised_replicas
            allocatable[plugin.resource] = (cards - (fault(node) == "unhealthy-gpu")) * plugin.advertised_replicas
        status = {
            "allocatable": {name: str(count) for name, count in allocatable.items()},
            "capacity": {
                name: str(count if now - self._registered_at[name] < CAPACITY_GRACE else 0)
                for name, count in self._capacity.items()
            },
        }
        if allocatable and status != self._published:
            self._published = status
            cluster.write("PATCH", f"{NODES}/{node['metadata']['name']}/status", {"status": status})

    def label(self, cluster: Mirror, node: Json, gfd: Effect | None) -> None:
        wanted = self._labels(gfd) if gfd else {}
        if wanted.items() <= node["metadata"]["labels"].items():
            self._labels_current_at = time.monotonic()
        elif time.monotonic() - self._labels_current_at > LABEL_LAG:
            cluster.write("PATCH", f"{NODES}/{node['metadata']['name']}", {"metadata": {"labels": wanted}})

    def _labels(self, effect: Effect) -> dict[str, str]:
        machine = self._machine
        suffix = "-SHARED" if effect.strategy != "none" and not effect.renamed else ""
        labels = {
            f"{GPU}.count": str(machine.gpus),
            f"{GPU}.memory": str(machine.gpu_memory_mib),
            f"{GPU}.product": machine.model + suffix,
            f"{GPU}.replicas": str(effect.labelled_replicas),
            "nvidia.com/mig.capable": "false",
            "nvidia.com/mig.strategy": "single",
        }
        if machine.plugin_is_at_least(0, 15):
            labels[f"{GPU}.sharing-strategy"] = effect.strategy
            labels["nvidia.com/mps.capable"] = str(effect.strategy == "mps").lower()
        return labels
