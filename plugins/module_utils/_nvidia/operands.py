"""The pods that read the config: the device plugin and GPU Feature Discovery (GFD)."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

from .._clients.kubernetes import PODS, Kubernetes
from .._domain.objects import Json, dig, labels_of

PLUGIN = "nvidia-device-plugin-daemonset"
GFD = "gpu-feature-discovery"


@dataclass(frozen=True)
class ConfigSource:
    """The ConfigMap and default key that a pod was started with. Both are None for a pod with no config."""

    config_map: str | None = None
    default_key: str | None = None

    @classmethod
    def of(cls, pod_spec: Json) -> ConfigSource:
        manager = next((item for item in pod_spec["containers"] if item["name"] == "config-manager"), None)
        if manager is None:
            return cls()
        mounts = {mount["mountPath"]: mount["name"] for mount in manager.get("volumeMounts", [])}
        volumes = {volume["name"]: dig(volume, "configMap", "name") for volume in pod_spec.get("volumes", [])}
        environment = {variable["name"]: variable.get("value") for variable in manager.get("env", [])}
        return cls(volumes.get(mounts.get("/available-configs")), environment.get("DEFAULT_CONFIG") or None)


def read_operands(kube: Kubernetes, namespace: str) -> dict[str, dict[str, Json]]:
    """Each node's pods by their DaemonSet's name, without those that are on their way out."""
    found: dict[str, dict[str, Json]] = defaultdict(dict)
    for pod in kube.each(PODS.within(namespace), labels=f"app in ({PLUGIN},{GFD})"):
        if pod["spec"].get("nodeName") and not pod["metadata"].get("deletionTimestamp"):
            found[pod["spec"]["nodeName"]][labels_of(pod)["app"]] = pod
    return found


def short_uid(pod: Json) -> str:
    return str(pod["metadata"]["uid"])[:8]
