"""One lab: its folder, its servers and its nodes."""

import os
import shutil
import sys
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from lab import chart, control_plane, credentials, gpu_operator
from lab.api import CRDS, NODES, Api, Json, apps, core
from lab.audit import Recorder
from lab.hardware import Machine
from lab.paths import DEFAULT_STATE, ROOT
from lab.processes import Processes
from lab.tools import program
from lab.waiting import LabError, until

THREE_T4_NODES = [Machine().node(f"gpu-{number}") for number in (1, 2, 3)]
# Settings of the user's that would send a lab run to a real cluster, or change what it does.
FOREIGN_VARIABLES = ("K8S_AUTH_", "KUBE", "HELM_", "ANSIBLE_", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY")


class Lab:
    def __init__(self, folder: Path = DEFAULT_STATE) -> None:
        self.folder = folder.resolve()
        self.kubeconfig = credentials.kubeconfig(self.folder)
        self.chart = self.folder / "charts" / "binderhub"
        self.processes = Processes(self.folder)

    @cached_property
    def api(self) -> Api:
        return Api(credentials.kubeconfig(self.folder, "lab"))

    def up(self) -> None:
        if any(self.processes.states().values()):
            raise LabError(f"A lab already runs in {self.folder}. Stop it with `python -m lab down`.")
        self.down()
        self.folder.mkdir(mode=0o700, parents=True)
        try:
            (self.folder / "helm").symlink_to(program("helm"))
            chart.assemble(self.chart)
            control_plane.start(self.folder, self.processes)
            gpu_operator.install(self.api)
            self.processes.start("simulator", [sys.executable, "-m", "lab.simulator", self.folder])
            self.add_nodes(THREE_T4_NODES)
        except BaseException:
            self.processes.stop_all()
            raise

    def down(self) -> None:
        self.processes.stop_all()
        if self.folder.exists():
            shutil.rmtree(self.folder)

    def add_nodes(self, nodes: list[Json]) -> None:
        """Returns when each GPU node advertises its cards and has GFD's labels."""
        for node in nodes:
            self.api.create(NODES, node)
        with_gpus = {node["metadata"]["name"] for node in nodes if (Machine.of(node) or Machine(gpus=0)).gpus}

        def advertised() -> bool:
            self.processes.check()
            labelled = self.api.items(NODES, labelSelector="nvidia.com/gpu.count")
            return with_gpus <= {node["metadata"]["name"] for node in labelled if slots(node)}

        until(advertised, "the nodes' GPUs", timeout=60 + len(nodes))

    def reset(self, nodes: list[Json] = THREE_T4_NODES) -> None:
        """Back to an untouched operator on new nodes, far sooner than a restart."""
        api, namespace = self.api, gpu_operator.NAMESPACE
        api.delete(NODES)
        for name in {item["metadata"]["name"] for item in api.items("/api/v1/namespaces")}:
            if not name.startswith("kube-") and name != namespace:
                self._empty(name)
        api.delete(f"{CRDS}/gpuclusters.nvidia.com")
        api.delete("/apis/rbac.authorization.k8s.io/v1/clusterrolebindings/guest")
        api.delete(gpu_operator.POLICY)
        until(lambda: not api.items(apps(namespace, "daemonsets")), "the operator's DaemonSets to go")
        api.delete(core(namespace, "configmaps"))
        api.delete(core(namespace, "pods"))
        gpu_operator.install(api)
        self.add_nodes(nodes)

    def slots(self) -> dict[str, dict[str, int]]:
        """Each node's allocatable NVIDIA resources."""
        return {node["metadata"]["name"]: slots(node) for node in self.api.items(NODES)}

    def record(self) -> Recorder:
        return Recorder(self.folder)

    def variables(self, inherited: Mapping[str, str] = os.environ) -> dict[str, str]:
        """An environment for Ansible and Helm in which this lab is the only cluster."""
        kept = {name: value for name, value in inherited.items() if not name.upper().startswith(FOREIGN_VARIABLES)}
        return kept | {
            "PATH": os.pathsep.join([str(self.folder), str(Path(sys.executable).parent), inherited["PATH"]]),
            "GPU_COMMONS_LAB": str(self.folder),
            "KUBECONFIG": str(self.kubeconfig),
            "KUBECACHEDIR": str(self.folder / "home" / "kube"),
            "ANSIBLE_CONFIG": str(ROOT / "ansible.cfg"),
            "ANSIBLE_HOME": str(self.folder / "home" / "ansible"),
            "ANSIBLE_REMOTE_TMP": str(self.folder / "home" / "tasks"),
            **{f"HELM_{kind}_HOME": str(self.folder / "home" / "helm") for kind in ("CACHE", "CONFIG", "DATA")},
        }

    def _empty(self, namespace: str) -> None:
        for plural in ("deployments", "replicasets", "daemonsets"):
            self.api.delete(apps(namespace, plural))
        for plural in ("pods", "secrets", "configmaps", "services"):
            self.api.delete(core(namespace, plural))
        self.api.delete(f"/apis/networking.k8s.io/v1/namespaces/{namespace}/ingresses")


def slots(node: Json) -> dict[str, int]:
    allocatable = node["status"]["allocatable"]
    return {name: _count(text) for name, text in allocatable.items() if name.startswith("nvidia.com/") and text != "0"}


def _count(quantity: str) -> int:
    # The server writes 1000 as 1k.
    return int(quantity[:-1]) * 1000 if quantity.endswith("k") else int(quantity)
