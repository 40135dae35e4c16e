"""The plan of nvidia_sharing."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from .._clients.kubernetes import Kubernetes
from .._domain import capacity, node_offers, sharing_risks
from .._domain.config_layout import arrange, withdraw
from .._domain.objects import Json, is_ready, labels_of
from .._domain.sharing import CONFIG_LABEL, Intent
from .._domain.wording import listing
from .._errors import GpuCommonsError, MissingPrerequisiteError
from .._reconcile import Plan, Step
from .._waiting import Waiting
from . import cluster
from .change import Change
from .operands import read_operands
from .steps import Writer
from .verification import await_targets


def plan(kube: Kubernetes, intent: Intent, waiting: Waiting) -> Plan:
    return _plan(kube, _read_change(kube, intent), waiting, Writer.tidying)


def removal_plan(kube: Kubernetes, waiting: Waiting) -> Plan:
    operator = cluster.find_operator(kube)
    if operator is None:
        return Plan(result=capacity.EMPTY_REPORT)
    all_nodes = cluster.read_nodes(kube)
    nodes, now = node_offers.with_gpus(all_nodes), operator.layout(all_nodes)
    arrangement = withdraw(now, list(nodes), operator.owns_config_map)
    return _plan(
        kube,
        Change(operator, nodes, read_operands(kube, operator.namespace), now, arrangement),
        waiting,
        Writer.removal,
    )


def _plan(kube: Kubernetes, change: Change, waiting: Waiting, tidying: Callable[[Writer], list[Step]]) -> Plan:
    holders = cluster.read_holders(kube)
    platform = cluster.read_platform(kube, change.operator)
    writer = Writer(kube, change, waiting)
    stages = writer.stages()
    slots_before = {name: cluster.observe(node, change.now).slots for name, node in change.nodes.items()}

    def report(manifests: dict[str, Json]) -> Json:
        nodes = [change.outcome(manifests[name]) for name in change.nodes if name in manifests]
        result = capacity.report(platform, nodes, holders)
        for node in result["nodes"]:
            node["slots_before"] = slots_before[node["name"]]
        return result

    node_changes = change.node_changes(holders)
    unverified = Plan(
        stages=stages,
        result=report({name: _relabelled(node, change.layout.labels.get(name)) for name, node in change.nodes.items()}),
        disruptions=[text for item in node_changes if (text := item.disruption())],
        warnings=[*change.arrangement.warnings, *sharing_risks.warnings(node_changes), *_absent_nodes(change)],
        preflight=lambda: kube.require(writer.permissions),
    )
    if not waiting.enabled:
        return unverified
    return replace(
        unverified,
        verify=lambda: report(await_targets(kube, change, waiting, wrote=any(stages))),
        tidying=tidying(writer),
    )


def _read_change(kube: Kubernetes, intent: Intent) -> Change:
    operator = cluster.require_operator(kube)
    all_nodes = cluster.read_nodes(kube)
    nodes = node_offers.with_gpus(all_nodes)
    if not nodes:
        cause = f"None of the {len(all_nodes)} nodes at {kube.server} has a GPU that NVIDIA's operator has found."
        raise MissingPrerequisiteError(cause, f"Add a GPU node, or look at the pods in {operator.namespace}.")
    pool_of = intent.pool_of_nodes({name: labels_of(node) for name, node in nodes.items()}, all_nodes)
    now = operator.layout(all_nodes)
    arrangement = arrange(now, intent, list(nodes), pool_of)
    if partitioned := [name for name in arrangement.managed if node_offers.is_partitioned(nodes[name])]:
        raise GpuCommonsError(
            f"These nodes are partitioned with MIG, which this module does not change: {listing(partitioned)}.",
            "Leave out the top-level strategy, and list the other nodes under pools.",
        )
    return Change(operator, nodes, read_operands(kube, operator.namespace), now, arrangement)


def _relabelled(node: Json, key: str | None) -> Json:
    labels = {name: value for name, value in (labels_of(node) | {CONFIG_LABEL: key}).items() if value is not None}
    return {**node, "metadata": {**node["metadata"], "labels": labels}}


def _absent_nodes(change: Change) -> list[str]:
    absent = [name for name, node in change.nodes.items() if not is_ready(node)]
    return [f"These nodes are NotReady, so ready_slots leaves them out: {listing(absent)}."] if absent else []
