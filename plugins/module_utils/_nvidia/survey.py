"""A cluster's GPUs as they are, whoever set them up."""

from __future__ import annotations

from dataclasses import dataclass

from .._clients.kubernetes import NAMESPACES, ForbiddenError, Kubernetes
from .._domain import capacity, node_offers
from .._domain.capacity import GpuNode, Platform
from .._domain.config_layout import Layout
from .._domain.objects import Json, dig
from .._domain.wording import listing
from .._reconcile import Plan
from . import cluster


@dataclass(frozen=True)
class Survey:
    platform: Platform
    nodes: list[GpuNode]
    warnings: list[str]


def survey(kube: Kubernetes) -> Survey:
    manifests = node_offers.with_gpus(cluster.read_nodes(kube))
    warnings = []
    try:
        operator = cluster.find_operator(kube)
    except ForbiddenError as error:
        operator = None
        warnings.append(f"{error.cause} Without it pools cannot be told apart, so all nodes count as one.")
    layout = operator.layout(manifests) if operator else Layout(False, None, {}, {}, {})
    nodes = [cluster.observe(manifest, layout) for manifest in manifests.values()]
    if layout.active and (stale := [node.name for node in nodes if _differs_from_config(node, layout)]):
        warnings.append(f"These nodes do not show what their config says: {listing(stale)}. nvidia_sharing mends that.")
    return Survey(cluster.read_platform(kube, operator), nodes, warnings)


def plan(kube: Kubernetes) -> Plan:
    """A plan without steps: the result of gpu_info."""
    found = survey(kube)
    result = capacity.report(found.platform, found.nodes, cluster.read_holders(kube))
    return Plan(result=result | {"cluster": _identity(kube)}, warnings=found.warnings)


def _differs_from_config(node: GpuNode, layout: Layout) -> bool:
    sharing = layout.config_of(node.name).sharing
    if node_offers.is_partitioned(node.manifest) or not node.offers:
        return False
    return sharing is None or not node_offers.labels_agree(node.manifest, sharing)


def _identity(kube: Kubernetes) -> Json:
    # One cluster can have many addresses, but it has one kube-system namespace.
    try:
        uid = dig(kube.get(NAMESPACES, "kube-system"), "metadata", "uid")
    except ForbiddenError:
        uid = None
    return {"server": kube.server, "id": uid or kube.server}
