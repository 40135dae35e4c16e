"""The real kubectl and Helm, as MicroK8s bundles them, pointed at the lab."""

import json
import subprocess
from pathlib import Path
from typing import Any

from lab.machines.state import State
from lab.tools import program


def kubectl(
    state: State, *arguments: str, objects: list[Any] | None = None, quiet: bool = False
) -> "subprocess.CompletedProcess[str]":
    text = json.dumps({"apiVersion": "v1", "kind": "List", "items": objects or []})
    return _run(state, "kubectl", [f"--cache-dir={state.folder}/kube-cache", *arguments], text, quiet)


def helm(state: State, *arguments: str, values: object = None) -> "subprocess.CompletedProcess[str]":
    return _run(state, "helm", list(arguments), json.dumps(values), quiet=False)


def _run(state: State, name: str, arguments: list[str], text: str, quiet: bool) -> "subprocess.CompletedProcess[str]":
    # MicroK8s bundles Helm 3.
    binary = program(name, "helm3" if name == "helm" else "main")
    environment = {"KUBECONFIG": str(Path(state.lab_folder, "kubeconfig")), "HOME": state.folder}
    return subprocess.run([binary, *arguments], input=text, env=environment, capture_output=quiet, text=True)
