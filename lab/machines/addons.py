"""MicroK8s's addons. Their status is a search for a text among the cluster's objects, as in the real one."""

import argparse
import sys
from pathlib import Path
from typing import Any

from lab.machines.cluster import helm, kubectl
from lab.machines.state import State

# The namespace and the Deployment of each.
PLAIN = {
    "dns": ("kube-system", "coredns"),
    "hostpath-storage": ("kube-system", "hostpath-provisioner"),
    "ingress": ("ingress", "ingress-controller"),
    "registry": ("container-registry", "registry"),
    "metallb": ("metallb-system", "controller"),
    "cert-manager": ("cert-manager", "cert-manager"),
}
OPERATOR_VERSIONS = {28: "v23.9.1", 32: "v24.6.2", 33: "v25.3.0", 34: "v25.3.2", 35: "v25.10.0"}
NAMESPACE = "gpu-operator-resources"
_ARGUMENTS = "/var/snap/microk8s/current/args"


def statuses(state: State) -> dict[str, bool]:
    listed = (
        kubectl(state, "get", "deployments,daemonsets", "--all-namespaces", "-o=name", quiet=True).stdout
        if state.member
        else ""
    )
    found = {name: f"deployment.apps/{workload}\n" in listed for name, (_namespace, workload) in PLAIN.items()}
    if state.minor < 29:
        return found | {"gpu": "daemonset.apps/nvidia-device-plugin-daemonset" in listed}
    return found | dict.fromkeys(("nvidia", "gpu"), "operator-node-feature-discovery" in listed)


def enable(state: State, arguments: list[str]) -> int:
    name = arguments[0].removeprefix("core/")
    status = statuses(state).get(name)
    if status is not False:
        print(f"Addon core/{name} {'not found' if status is None else 'is already enabled'}")
        return 0
    if name not in PLAIN:
        return _enable_gpu(state, arguments[1:])
    kubectl(state, "apply", "-f", "-", objects=_objects(state, name))
    return 0


def disable(state: State, arguments: list[str]) -> int:
    name = arguments[0].removeprefix("core/")
    if name in PLAIN:
        kubectl(state, "delete", "-f", "-", objects=_objects(state, name)[1:])
    else:
        helm(state, "uninstall", "gpu-operator", "--namespace", NAMESPACE)
        kubectl(state, "delete", "crd", "clusterpolicies.nvidia.com")
    return 0


def _objects(state: State, name: str) -> list[Any]:
    namespace, workload = PLAIN[name]
    pod = {"metadata": {"labels": {"app": workload}}, "spec": {"containers": [{"name": "main", "image": workload}]}}
    spec = {"selector": {"matchLabels": {"app": workload}}, "template": pod}
    objects: list[Any] = [
        {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}},
        {
            "apiVersion": "apps/v1",
            "kind": "Deployment",
            "metadata": {"name": workload, "namespace": namespace},
            "spec": spec,
        },
    ]
    if name == "ingress":
        controller = "traefik.io/ingress-controller" if state.minor >= 35 else "k8s.io/ingress-nginx"
        metadata = {"name": "public", "annotations": {"ingressclass.kubernetes.io/is-default-class": "true"}}
        objects.append(
            {
                "apiVersion": "networking.k8s.io/v1",
                "kind": "IngressClass",
                "metadata": metadata,
                "spec": {"controller": controller},
            }
        )
    return objects


def _enable_gpu(state: State, arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="enable", allow_abbrev=False)
    prefixes = ["--", *(["--gpu-operator-"] if state.minor >= 29 else [])]
    parser.add_argument(
        *(f"{prefix}driver" for prefix in prefixes), choices=["auto", "host", "operator"], default="auto"
    )
    parser.add_argument(*(f"{prefix}version" for prefix in prefixes), default=OPERATOR_VERSIONS[state.minor])
    parser.add_argument(*(f"{prefix}set" for prefix in prefixes), action="append", default=[])
    parser.add_argument(
        *(f"{prefix}set-as-default-runtime" for prefix in prefixes), dest="default", action="store_true", default=True
    )
    parser.add_argument(
        *(f"{prefix}no-set-as-default-runtime" for prefix in prefixes), dest="default", action="store_false"
    )
    flags = parser.parse_args(arguments)

    # `auto` asks only this machine.
    has_driver = flags.driver == "host" or (flags.driver == "auto" and Path(state.folder, "bin", "nvidia-smi").exists())
    variables = {
        "CONTAINERD_CONFIG": f"{_ARGUMENTS}/containerd-template.toml",
        "CONTAINERD_SOCKET": "/var/snap/microk8s/common/run/containerd.sock",
        "CONTAINERD_SET_AS_DEFAULT": str(int(flags.default)),
        **({"RUNTIME_CONFIG_SOURCE": f"file={_ARGUMENTS}/containerd.toml"} if state.minor >= 35 else {}),
    }
    toolkit = {"enabled": "true", "env": [{"name": name, "value": value} for name, value in variables.items()]}
    values = {"driver": {"enabled": str(not has_driver).lower()}, "toolkit": toolkit}
    if "helm" in state.faults:
        print("Error: INSTALLATION FAILED: failed to download nvidia/gpu-operator", file=sys.stderr)
    else:
        from lab import chart

        folder = chart.gpu_operator(Path(state.lab_folder), flags.version)
        settings = [f"--set={text}" for text in flags.set]
        helm(
            state,
            "install",
            "gpu-operator",
            str(folder),
            "--create-namespace",
            f"--namespace={NAMESPACE}",
            "-f",
            "-",
            *settings,
            values=values,
        )
    # The real script does not look at Helm's exit code.
    print("Deployed NVIDIA GPU operator")
    return 0
