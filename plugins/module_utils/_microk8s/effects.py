"""The effects by which an addon is known to be on. Its exit code and its status both say so too early."""

from __future__ import annotations

from .._clients.microk8s import MicroK8s
from .._domain import node_offers
from .._domain.objects import Json, full_name, is_ready, name_of
from .._domain.pods import why_not_ready
from .._domain.workloads import shortfall

# The namespace of an addon's workloads, and their name where it is shared.
_WORKLOADS = {
    "dns": ("kube-system", "coredns"),
    "hostpath-storage": ("kube-system", "hostpath-provisioner"),
    "ingress": ("ingress", None),
    "registry": ("container-registry", None),
    "metallb": ("metallb-system", None),
    "cert-manager": ("cert-manager", None),
}


def unready_workloads(client: MicroK8s, addon: str) -> list[str]:
    if addon not in _WORKLOADS:
        return []
    namespace, name = _WORKLOADS[addon]
    found = [
        item
        for item in client.objects("deployments,daemonsets", "--namespace", namespace)
        if name in (None, name_of(item))
    ]
    reasons = [f"{item['kind']} {full_name(item)} {text}" for item in found if (text := shortfall(item["kind"], item))]
    if reasons:
        return reasons + _stuck_pods(client, namespace)
    return [] if found else [f"it has no workload in the namespace {namespace}"]


def nodes_without_slots(client: MicroK8s, policy: Json, only: str | None = None) -> list[str]:
    nodes = [node for node in client.objects("nodes") if is_ready(node)]
    nodes = [node for node in nodes if (name_of(node) == only if only else node_offers.has_gpus(node))]
    reasons = [
        f"{name_of(node)} has no allocatable GPU" for node in nodes if not node_offers.amounts(node, "allocatable")
    ]
    if nodes and not reasons:
        return []
    namespace = policy.get("status", {}).get("namespace")
    return (reasons or ["the operator has found no GPU node"]) + (_stuck_pods(client, namespace) if namespace else [])


def _stuck_pods(client: MicroK8s, namespace: str) -> list[str]:
    pods = [pod for pod in client.objects("pods", "--namespace", namespace) if pod["status"]["phase"] != "Succeeded"]
    return [f"pod {full_name(pod)} {reason}" for pod in pods if (reason := why_not_ready(pod))]
