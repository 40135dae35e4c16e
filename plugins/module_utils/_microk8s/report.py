"""The result of microk8s_info."""

from __future__ import annotations

from .._clients.microk8s import RUNNING, SNAP_DATA, MicroK8s
from .._domain import microk8s, node_offers
from .._domain.objects import Json, dig, name_of


def report(client: MicroK8s, with_kubeconfig: bool) -> Json:
    status = client.status()
    snap = client.snap() if client.machine.has("microk8s") else None
    is_running = status.state == RUNNING
    policies = client.cluster_policies() if is_running else []
    nodes = client.objects("nodes") if is_running else []
    result = {
        "hostname": client.machine.hostname(),
        "state": status.state,
        "version": snap and snap.version,
        "channel": snap and microk8s.pinned_channel(snap.channel, snap.version),
        "addons": status.addons,
        "nodes": [name_of(node) for node in nodes],
        "working_nodes": [name_of(node) for node in nodes if node_offers.amounts(node, "allocatable")],
        "gpu_driver": driver_of(policies[0]) if policies else None,
    }
    return result | (
        {"kubeconfig": client.machine.read(f"{SNAP_DATA}/credentials/client.config")} if with_kubeconfig else {}
    )


def driver_of(policy: Json) -> str:
    return "host" if dig(policy, "spec", "driver", "enabled") is False else "operator"
