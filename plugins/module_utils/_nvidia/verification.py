"""Waits until the nodes show the intent. The ClusterPolicy's `ready` proves nothing, so it is not asked."""

from __future__ import annotations

from .._clients.kubernetes import Kubernetes
from .._domain import node_offers
from .._domain.objects import Json, is_ready, labels_of, name_of
from .._domain.pods import why_not_ready
from .._domain.sharing import PRODUCT_LABEL, REPLICAS_LABEL
from .._waiting import Waiting
from .change import Change
from .cluster import read_nodes
from .operands import GFD, PLUGIN, ConfigSource, read_operands, short_uid


def await_targets(kube: Kubernetes, change: Change, waiting: Waiting, wrote: bool) -> dict[str, Json]:
    """The nodes, as last seen."""
    nodes, operands, is_fresh = change.nodes, change.operands, not wrote
    replaced = set(map(short_uid, change.restarts))

    def pending() -> list[str]:
        nonlocal nodes, operands, is_fresh
        if not is_fresh:
            # Pods first: what a node shows counts only if its pods were already the new ones.
            operands = read_operands(kube, change.operator.namespace)
            nodes = read_nodes(kube)
        is_fresh = False
        reasons = {
            name: _why_pending(change, nodes[name], operands.get(name, {}), replaced)
            for name in change.targets
            if name in nodes
        }
        return [f"{name} {reason}" for name, reason in reasons.items() if reason]

    waiting.until(
        pending,
        "the GPU slots",
        f"Look at those nodes and at their pods in the namespace {change.operator.namespace}. "
        "The operator replaces its pods one node at a time, so a large cluster needs a longer wait_timeout.",
    )
    return nodes


def _why_pending(change: Change, node: Json, pods: dict[str, Json], replaced: set[str]) -> str | None:
    name = name_of(node)
    shortfall = _shortfall(change, node)
    if not is_ready(node):
        return shortfall and f"is NotReady and {shortfall}"
    # A pod that was never there explains a shortfall, but is no reason to wait.
    apps = [app for app in (PLUGIN, GFD) if shortfall or app in pods or app in change.operands.get(name, {})]
    pod_problems = [problem for app in apps if (problem := _pod_problem(change, app, pods.get(app), replaced))]
    return ", and ".join(filter(None, [shortfall, *pod_problems[:1]])) or None


def _shortfall(change: Change, node: Json) -> str | None:
    sharing, labels = change.targets[name_of(node)], labels_of(node)
    wanted = change.gpus(node) * sharing.sessions_per_gpu
    allocatable = node_offers.amounts(node, "allocatable")
    if not wanted:
        return "has no GPU count from GFD"
    if allocatable != {sharing.resource: wanted}:
        shown = " and ".join(f"{count} {resource}" for resource, count in allocatable.items()) or "no GPU"
        is_faulty = allocatable and node_offers.amounts(node, "capacity").get(sharing.resource) == wanted
        hint = " (the plugin has marked a GPU unhealthy)" if is_faulty else ""
        return f"has {shown} allocatable instead of {wanted} {sharing.resource}{hint}"
    if not node_offers.labels_agree(node, sharing):
        return f"has stale GFD labels (replicas {labels.get(REPLICAS_LABEL)}, product {labels.get(PRODUCT_LABEL)})"
    return None


def _pod_problem(change: Change, app: str, pod: Json | None, replaced: set[str]) -> str | None:
    if pod is None:
        return f"has no pod of {app}"
    if short_uid(pod) in replaced or ConfigSource.of(pod["spec"]) != change.source:
        return f"still has the old pod {name_of(pod)}"
    reason = why_not_ready(pod)
    return reason and f"has the pod {name_of(pod)}, which {reason}"
