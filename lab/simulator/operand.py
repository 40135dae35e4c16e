"""A pod of the device plugin or of GFD, with the config-manager that picks its config."""

import time

from lab.api import Json
from lab.gpu_operator import CONFIG_LABEL
from lab.hardware import Machine, fault
from lab.simulator import nvidia_parser
from lab.simulator.nvidia_parser import Effect, RefusedConfigError
from lab.simulator.operator import BROKEN_TOOLKIT

# A mounted ConfigMap follows an edit only at the kubelet's next sync: a minute or so on a real node.
MOUNT_LAG = 1.5


class Operand:
    def __init__(self, pod: Json) -> None:
        spec = pod["spec"]
        manager = next((item for item in spec["initContainers"] if item["name"] == "config-manager-init"), None)
        self.config_map: str | None = manager["volumeMounts"][0]["name"] if manager else None
        self._default: str = manager["env"][0].get("value", "") if manager else ""
        self._main: str = spec["containers"][0]["name"]
        self._fails_on_microk8s = pod["metadata"]["labels"][BROKEN_TOOLKIT] == "True"
        self._mounted: dict[str, str] | None = None
        self._mount_current_at = 0.0
        self._annotations: Json | None = None
        self._link: str | None = None
        self.effect: Effect | None = None
        # The container that is not running, and why.
        self.waiting: tuple[str, str] | None = None

    def sync(self, pod: Json, node: Json, machine: Machine, config_map: Json | None) -> None:
        self._sync_mount(pod, config_map)
        label = node["metadata"]["labels"].get(CONFIG_LABEL, "") if self.config_map else ""
        if self._link is None:
            self._initialise(node, machine, label)
            return
        key = label or self._default
        if self._lacks(key) or (machine.plugin_is_at_least(0, 18, 2) and self._lacks(self._default)):
            self.waiting = ("config-manager", "CrashLoopBackOff")
        # The file is read at start and when the link moves, never because its content changed.
        elif key != self._link or self.effect is None:
            self._load(key, machine)
        else:
            self.waiting = None

    def _sync_mount(self, pod: Json, config_map: Json | None) -> None:
        if config_map is None:
            return
        data, annotations = config_map.get("data", {}), pod["metadata"].get("annotations")
        # A change to the pod makes the kubelet sync it at once.
        due = annotations != self._annotations or time.monotonic() - self._mount_current_at > MOUNT_LAG
        if due or data == self._mounted:
            self._mounted, self._annotations, self._mount_current_at = data, annotations, time.monotonic()

    def _initialise(self, node: Json, machine: Machine, label: str) -> None:
        # From 0.18.2 the first pass does not wait for the node's label.
        key = self._default if machine.plugin_is_at_least(0, 18, 2) else label or self._default
        if self.config_map and self._mounted is None:
            self.waiting = ("toolkit-validation", "PodInitializing")
        elif fault(node) == "toolkit" or (
            self._fails_on_microk8s and "microk8s.io/cluster" in node["metadata"]["labels"]
        ):
            self.waiting = ("toolkit-validation", "CrashLoopBackOff")
        elif self._lacks(key):
            self.waiting = ("config-manager-init", "CrashLoopBackOff")
        else:
            self._load(key, machine)

    def _lacks(self, key: str) -> bool:
        return bool(key) and key not in (self._mounted or {})

    def _load(self, key: str, machine: Machine) -> None:
        self._link = key
        try:
            self.effect = nvidia_parser.parse((self._mounted or {}).get(key, ""), machine.plugin_is_at_least(0, 15))
            self.waiting = None
        except RefusedConfigError:
            self.effect, self.waiting = None, (self._main, "CrashLoopBackOff")
