"""Whether a release's workloads run."""

from __future__ import annotations

from .._clients.kubernetes import DAEMON_SETS, DEPLOYMENTS, PODS, STATEFUL_SETS, Kubernetes
from .._domain.objects import Json, dig, labels_of, name_of
from .._domain.pods import UNFINISHED, why_not_ready

_KINDS = {"Deployment": DEPLOYMENTS, "StatefulSet": STATEFUL_SETS, "DaemonSet": DAEMON_SETS}


def unready(kube: Kubernetes, objects: list[Json], namespace: str) -> list[str]:
    """One reason for each workload among `objects` that is missing or not ready."""
    wanted: dict[tuple[str, str], list[str]] = {}
    for item in objects:
        if item.get("kind") in _KINDS and item.get("apiVersion") == "apps/v1":
            wanted.setdefault((item["kind"], item["metadata"].get("namespace") or namespace), []).append(name_of(item))
    reasons = []
    for (kind, place), names in wanted.items():
        live = {name_of(item): item for item in kube.each(_KINDS[kind].within(place))}
        for name in names:
            if name not in live:
                reasons.append(f"{kind} {place}/{name} is missing")
            elif shortfall := _shortfall(kind, live[name]):
                reasons.append(f"{kind} {place}/{name} {shortfall}{_pod_reason(kube, live[name], place)}")
    return reasons


def _shortfall(kind: str, workload: Json) -> str | None:
    status = workload.get("status", {})
    if status.get("observedGeneration", 0) < workload["metadata"]["generation"]:
        return "has not been taken up by its controller"
    if kind == "DaemonSet":
        wanted, ready = status.get("desiredNumberScheduled", 0), status.get("numberReady", 0)
        # As Helm has it: one node that is down does not make the release broken.
        wanted = max(wanted - 1, min(wanted, 1))
    else:
        wanted, ready = workload["spec"].get("replicas", 1), status.get("readyReplicas", 0)
    if ready < wanted:
        return f"has {ready} of {wanted} pods ready"
    if kind == "Deployment" and status.get("replicas", 0) > status.get("updatedReplicas", 0):
        return "has not finished its rollout"
    return None


def _pod_reason(kube: Kubernetes, workload: Json, namespace: str) -> str:
    selector = dig(workload, "spec", "selector", "matchLabels") or {}
    for pod in kube.each(PODS.within(namespace), fields=UNFINISHED):
        if selector.items() <= labels_of(pod).items() and (reason := why_not_ready(pod)):
            return f", and its pod {name_of(pod)} {reason}"
    return ""
