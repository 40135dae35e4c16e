"""Which machines of an inventory make up each MicroK8s cluster."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from .._errors import BadOptionError, GpuCommonsError
from . import typed
from .microk8s import CONTROL_PLANE, ROLES, WORKER
from .objects import Json
from .wording import listing, suggestion


def clusters(hosts: Mapping[str, Mapping[str, str]]) -> Json:
    """For each cluster, its `control_planes` in inventory order, and the role of each of its `nodes`."""
    found: Json = {}
    for host, variables in hosts.items():
        if not (cluster := variables.get("microk8s_cluster")) or cluster == host:
            continue
        if cluster not in hosts:
            others = [name for name in hosts if not hosts[name].get("microk8s_cluster")]
            remedy = f"Add it to the group clusters. {suggestion(cluster, others) if others else ''}".strip()
            raise BadOptionError(f"microk8s_cluster of {host}", cluster, "is not a host of the inventory", remedy)
        role = typed.choice(f"microk8s_node_role of {host}", variables.get("microk8s_node_role") or WORKER, ROLES)
        entry = found.setdefault(cluster, {"control_planes": [], "nodes": {}})
        entry["nodes"][host] = role
        if role == CONTROL_PLANE and variables.get("microk8s_node_state") != "absent":
            entry["control_planes"].append(host)
    for cluster, entry in found.items():
        if not entry["control_planes"]:
            cause = f"The cluster {cluster} has no control-plane node among {listing(list(entry['nodes']))}."
            raise GpuCommonsError(cause, "Give one of them microk8s_node_role: control-plane.")
    return found


def leader(reports: Sequence[Json]) -> Json:
    """The report of the control-plane node that the others join: the one with a cluster already, or else the first.

    Going by inventory order alone would found a second cluster when a new machine is listed first.
    """
    reached = [report for report in reports if "state" in report]
    # A machine that does not answer, or whose MicroK8s is down, may be the one that has the cluster.
    unknown = [
        str(report.get("item")) for report in reports if report.get("state") not in ("running", "absent", "worker")
    ]
    best = max(reached, key=lambda report: (len(report["nodes"]), sum(report["addons"].values())), default=None)
    if best is None or (unknown and len(best["nodes"]) < 2):
        cause = f"MicroK8s does not answer on the control-plane nodes {listing(unknown)}."
        raise GpuCommonsError(cause, "Check that they can be reached, and run `microk8s start` there.")
    return best
