"""NVIDIA's operator: it labels GPU nodes and keeps two DaemonSets in line with the ClusterPolicy."""

import hashlib
import json

from lab.api import NODES, POLICIES, Json, apps
from lab.gpu_operator import GFD, NAMESPACE, PLUGIN
from lab.simulator.mirror import COLLECTIONS, Mirror

DEPLOY_LABELS = {PLUGIN: "nvidia.com/gpu.deploy.device-plugin", GFD: "nvidia.com/gpu.deploy.gpu-feature-discovery"}
HASH = "nvidia.com/last-applied-hash"
BROKEN_TOOLKIT = "lab.gpu-commons/toolkit-fails-on-microk8s"


def reconcile(cluster: Mirror) -> None:
    policies = sorted(cluster.all("ClusterPolicy"), key=lambda policy: policy["metadata"]["creationTimestamp"])
    if not policies:
        for item in cluster.all("DaemonSet"):
            if item["metadata"]["name"] in DEPLOY_LABELS:
                cluster.write(
                    "DELETE", f"{apps(item['metadata']['namespace'], 'daemonsets')}/{item['metadata']['name']}"
                )
        return
    namespace = policies[0]["metadata"].get("annotations", {}).get("meta.helm.sh/release-namespace", NAMESPACE)
    if not cluster.get("RuntimeClass", "", "nvidia"):
        cluster.write("POST", COLLECTIONS["RuntimeClass"], {"metadata": {"name": "nvidia"}, "handler": "nvidia"})
    for position, policy in enumerate(policies):
        # As with the real one, `ready` says nothing of the ConfigMap or the slots.
        status = {"state": "ignored"} if position else {"state": "ready", "namespace": namespace}
        if policy.get("status") != status:
            cluster.write("PATCH", f"{POLICIES}/{policy['metadata']['name']}/status", {"status": status})
    for app in DEPLOY_LABELS:
        _keep_daemonset(cluster, namespace, app, policies[0]["spec"])
    for node in cluster.all("Node"):
        _label(cluster, node)


def _label(cluster: Mirror, node: Json) -> None:
    labels = node["metadata"].get("labels", {})
    if "feature.node.kubernetes.io/pci-10de.present" in labels and "nvidia.com/gpu.present" not in labels:
        added = {name: "true" for name in ("nvidia.com/gpu.present", *DEPLOY_LABELS.values()) if name not in labels}
        cluster.write("PATCH", f"{NODES}/{node['metadata']['name']}", {"metadata": {"labels": added}})


def _keep_daemonset(cluster: Mirror, namespace: str, app: str, policy: Json) -> None:
    spec = _daemonset_spec(app, policy)
    digest = hashlib.sha256(json.dumps(spec, sort_keys=True).encode()).hexdigest()
    wanted = {"metadata": {"name": app, "labels": {"app": app}, "annotations": {HASH: digest}}, "spec": spec}
    present = cluster.get("DaemonSet", namespace, app)
    if present is None:
        cluster.write("POST", apps(namespace, "daemonsets"), wanted)
    # It compares only its own hash, so it does not undo a `rollout restart`.
    elif present["metadata"]["annotations"][HASH] != digest:
        cluster.write("PUT", f"{apps(namespace, 'daemonsets')}/{app}", wanted)


def _daemonset_spec(app: str, policy: Json) -> Json:
    version = policy["devicePlugin"].get("version", "v0.0.0")
    image = f"nvcr.io/nvidia/k8s-device-plugin:{version}"
    # From 25.10 the toolkit must be told where MicroK8s keeps containerd's config.
    is_told = any(item["name"] == "RUNTIME_CONFIG_SOURCE" for item in policy["toolkit"].get("env") or [])
    is_lost = [int(part) for part in version[1:].split(".")] >= [25, 10] and not is_told
    pod: Json = {
        "nodeSelector": {DEPLOY_LABELS[app]: "true"},
        "tolerations": [
            {"key": "nvidia.com/gpu", "operator": "Exists", "effect": "NoSchedule"},
            *policy["daemonsets"].get("tolerations", []),
        ],
        "initContainers": [{"name": "toolkit-validation", "image": image}],
        "containers": [{"name": app.removesuffix("-daemonset"), "image": image}],
    }
    config = policy["devicePlugin"].get("config") or {}
    if config.get("name"):
        manager = {
            "image": image,
            "env": [{"name": "DEFAULT_CONFIG", "value": config.get("default", "")}],
            "volumeMounts": [{"name": config["name"], "mountPath": "/available-configs"}],
        }
        pod["initContainers"].append({"name": "config-manager-init", **manager})
        pod["containers"].append({"name": "config-manager", **manager})
        pod["volumes"] = [{"name": config["name"], "configMap": {"name": config["name"]}}]
    return {
        "selector": {"matchLabels": {"app": app}},
        "updateStrategy": {"type": policy["daemonsets"].get("updateStrategy", "RollingUpdate")},
        "template": {"metadata": {"labels": {"app": app, BROKEN_TOOLKIT: str(is_lost)}}, "spec": pod},
    }
