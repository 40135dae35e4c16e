"""Installs the objects that NVIDIA's chart would; the simulator then acts on them."""

import yaml

from lab.api import CRDS, POLICIES, Api, Json
from lab.paths import reference
from lab.waiting import until

NAMESPACE = "gpu-operator-resources"
POLICY = f"{POLICIES}/cluster-policy"
PLUGIN = "nvidia-device-plugin-daemonset"
GFD = "gpu-feature-discovery"
CONFIG_LABEL = "nvidia.com/device-plugin.config"

SPEC: Json = {
    "operator": {"runtimeClass": "nvidia"},
    "daemonsets": {"updateStrategy": "RollingUpdate"},
    "devicePlugin": {"enabled": True},
    "gfd": {"enabled": True},
    "mig": {"strategy": "single"},
    "driver": {"enabled": False},
    "toolkit": {"enabled": True},
    "dcgm": {"enabled": False},
    "dcgmExporter": {"enabled": False},
    "nodeStatusExporter": {"enabled": False},
}


def install(api: Api) -> None:
    real_crd = reference("nvidia/clusterpolicy-crd.yaml")
    crd = (
        yaml.load(real_crd.read_text(), yaml.CSafeLoader) if real_crd else open_crd("ClusterPolicy", "clusterpolicies")
    )
    api.ensure(CRDS, crd)
    api.ensure("/api/v1/namespaces", {"metadata": {"name": NAMESPACE}})
    api.ensure("/apis/node.k8s.io/v1/runtimeclasses", {"metadata": {"name": "nvidia"}, "handler": "nvidia"})
    until(lambda: api.find(POLICIES), "the ClusterPolicy CRD")
    policy = {"apiVersion": "nvidia.com/v1", "kind": "ClusterPolicy", "metadata": {"name": "cluster-policy"}}
    api.ensure(POLICIES, {**policy, "spec": SPEC})


def open_crd(kind: str, plural: str, version: str = "v1") -> Json:
    """A cluster-scoped CRD that accepts any content."""
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    served = {"name": version, "served": True, "storage": True, "schema": schema, "subresources": {"status": {}}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.nvidia.com"},
        "spec": {
            "group": "nvidia.com",
            "scope": "Cluster",
            "names": {"kind": kind, "plural": plural},
            "versions": [served],
        },
    }
