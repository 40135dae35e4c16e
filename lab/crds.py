"""Stand-in CRDs, which accept any content."""

from lab.api import CRDS, Api, Json
from lab.waiting import until

CERT_MANAGER = {"Issuer": "Namespaced", "Certificate": "Namespaced", "ClusterIssuer": "Cluster"}


def open_crd(kind: str, plural: str, group_version: str, scope: str = "Cluster", has_status: bool = False) -> Json:
    group, version = group_version.split("/")
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    served = {"name": version, "served": True, "storage": True, "schema": schema}
    versions = [served | ({"subresources": {"status": {}}} if has_status else {})]
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{group}"},
        "spec": {"group": group, "scope": scope, "names": {"kind": kind, "plural": plural}, "versions": versions},
    }


def install_cert_manager(api: Api) -> None:
    for kind, scope in CERT_MANAGER.items():
        api.ensure(CRDS, open_crd(kind, f"{kind.lower()}s", "cert-manager.io/v1", scope))
    until(
        lambda: all(api.find(f"/apis/cert-manager.io/v1/{kind.lower()}s") for kind in CERT_MANAGER),
        "cert-manager's CRDs",
    )
