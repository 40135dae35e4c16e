"""The kubelets of all simulated nodes. No container runs; pods only get the status that they would have."""

import time
from collections import defaultdict
from dataclasses import dataclass, field

from lab.api import Json, pod_path
from lab.gpu_operator import GFD, PLUGIN
from lab.hardware import Machine
from lab.simulator.gpu_node import GpuNode
from lab.simulator.mirror import Mirror
from lab.simulator.nvidia_parser import Effect
from lab.simulator.operand import Operand

START_LAG = 0.1
# An image with this tag cannot be pulled.
MISSING_TAG = ":missing"


@dataclass
class PodState:
    operand: Operand | None
    seen_at: float = field(default_factory=time.monotonic)
    published: Json | None = None


class Kubelets:
    def __init__(self, cluster: Mirror) -> None:
        self._cluster = cluster
        self._pods: dict[str, PodState] = {}
        self._gpu_nodes: dict[str, GpuNode] = {}

    def sync(self) -> None:
        pods_on: dict[str, list[Json]] = defaultdict(list)
        for pod in self._cluster.all("Pod"):
            pods_on[pod["spec"].get("nodeName", "")].append(pod)
        for node in self._cluster.all("Node"):
            machine = Machine.of(node)
            if machine and node["status"]["conditions"][0]["status"] == "True":
                self._sync_node(node, machine, pods_on[node["metadata"]["name"]])

    def _sync_node(self, node: Json, machine: Machine, pods: list[Json]) -> None:
        effects: dict[str, Effect | None] = {}
        for pod in sorted(pods, key=lambda pod: _operand_name(pod) is None):
            if "deletionTimestamp" in pod["metadata"]:
                self._cluster.write("DELETE", f"{pod_path(pod)}?gracePeriodSeconds=0")
            elif pod["status"]["phase"] in ("Pending", "Running"):
                self._sync_pod(pod, node, machine, effects)
        if machine.gpus:
            gpu_node = self._gpu_nodes.setdefault(node["metadata"]["uid"], GpuNode(machine))
            gpu_node.advertise(self._cluster, node, effects.get(PLUGIN))
            gpu_node.label(self._cluster, node, effects.get(GFD))

    def _sync_pod(self, pod: Json, node: Json, machine: Machine, effects: dict[str, Effect | None]) -> None:
        app, uid = _operand_name(pod), pod["metadata"]["uid"]
        if uid not in self._pods:
            self._pods[uid] = PodState(Operand(pod) if app else None)
        state = self._pods[uid]
        if time.monotonic() - state.seen_at < START_LAG:
            return
        if app and state.operand:
            config_map = self._cluster.get("ConfigMap", pod["metadata"]["namespace"], state.operand.config_map or "")
            state.operand.sync(pod, node, machine, config_map)
            effects[app] = state.operand.effect
            status = _status(pod, state.operand.waiting)
        else:
            status = state.published or _admit(pod, effects.get(PLUGIN))
        if status != state.published:
            state.published = status
            self._cluster.write("PATCH", f"{pod_path(pod)}/status", {"status": status})


def _operand_name(pod: Json) -> str | None:
    app = pod["metadata"].get("labels", {}).get("app")
    return app if app in (PLUGIN, GFD) else None


def _admit(pod: Json, plugin: Effect | None) -> Json:
    for container in pod["spec"]["containers"]:
        limits = container.get("resources", {}).get("limits", {})
        if plugin and plugin.single_requests_only and int(limits.get(plugin.resource, 0)) > 1:
            return {"phase": "Failed", "reason": "UnexpectedAdmissionError"}
        if container["image"].endswith(MISSING_TAG):
            return _status(pod, (container["name"], "ImagePullBackOff"))
    return _status(pod, None)


def _status(pod: Json, waiting: tuple[str, str] | None) -> Json:
    stuck, reason = waiting or ("", "")
    init_containers = pod["spec"].get("initContainers", [])
    in_init = any(container["name"] == stuck for container in init_containers)

    def describe(container: Json, is_init: bool) -> Json:
        state: Json = {"terminated": {"exitCode": 0}} if is_init else {"running": {}}
        if container["name"] == stuck:
            state = {"waiting": {"reason": reason}}
        elif in_init and not is_init:
            state = {"waiting": {"reason": "PodInitializing"}}
        return {"name": container["name"], "image": container["image"], "state": state, "ready": "waiting" not in state}

    ready = {"status": str(not waiting), "lastTransitionTime": pod["metadata"]["creationTimestamp"]}
    return {
        "phase": "Pending" if in_init or reason == "ImagePullBackOff" else "Running",
        "conditions": [
            {"type": "PodScheduled", "status": "True"},
            {"type": "Ready", **ready},
            {"type": "ContainersReady", **ready},
        ],
        "initContainerStatuses": [describe(container, is_init=True) for container in init_containers],
        "containerStatuses": [describe(container, is_init=False) for container in pod["spec"]["containers"]],
    }
