"""Gives LoadBalancer services an address, since Helm waits for one. Nothing listens there."""

from lab.api import core
from lab.simulator.mirror import Mirror


def reconcile(cluster: Mirror) -> None:
    for service in cluster.all("Service"):
        if service["spec"]["type"] == "LoadBalancer" and not service["status"]["loadBalancer"]:
            path = f"{core(service['metadata']['namespace'], 'services')}/{service['metadata']['name']}/status"
            address = service["spec"].get("loadBalancerIP", "127.0.0.1")
            cluster.write("PATCH", path, {"status": {"loadBalancer": {"ingress": [{"ip": address}]}}})
