"""The `microk8s` program of 1.28 to 1.35, with its words and exit codes."""

import json
import secrets
import sys
import time
from pathlib import Path

from lab.machines import addons
from lab.machines.cluster import kubectl
from lab.machines.state import SNAP_DATA, State

PLUGIN_VERSIONS = {28: "0.14.3", 32: "0.16.2"}
ON_A_WORKER = "This MicroK8s deployment is acting as a node in a cluster."


def install(state: State) -> None:
    state.install_program("microk8s")
    config = json.loads(Path(state.lab_folder, "kubeconfig").read_text())
    state.write(f"{SNAP_DATA}/credentials/client.config", json.dumps(config))
    state.write(f"{SNAP_DATA}/args/containerd-template.toml", "version = 2\n")
    if state.founds_cluster:
        _enter_cluster(state, "control-plane")


def leave_cluster(state: State) -> None:
    """The Node stays listed, as NotReady."""
    if state.member:
        patch = json.dumps({"status": {"conditions": [{"type": "Ready", "status": "Unknown"}]}})
        kubectl(state, "patch", "node", state.hostname, "--subresource=status", "--type=merge", "-p", patch, quiet=True)
    state.member = None


def main(state: State, arguments: list[str]) -> int:
    command, rest = arguments[0], arguments[1:]
    if state.is_stopped:
        print("microk8s is not running, try microk8s start")
        return 0
    if state.member == "worker" and command != "leave":
        print(ON_A_WORKER, "Please use the control plane node.", sep="\n")
        return 0 if command in ("status", "kubectl") else 1
    if command not in ("status", "kubectl") or rest[0] in ("annotate", "drain"):
        state.log("microk8s", *arguments)
    commands = {"status": _status, "kubectl": _kubectl, "enable": addons.enable, "disable": addons.disable}
    commands |= {"add-node": _add_node, "join": _join, "leave": _leave, "remove-node": _remove_node}
    return commands[command](state, rest)


def _status(state: State, _arguments: list[str]) -> int:
    is_ready = time.time() > state.ready_at
    print(f"microk8s:\n  running: {is_ready}")
    print("high-availability:\n  enabled: True\n  nodes:\n    - address: 127.0.0.1:19001\n      role: voter")
    if not is_ready:
        print("  message: microk8s is not running. Use microk8s inspect for a deeper inspection.")
        return 1
    print("addons:")
    for name, is_enabled in addons.statuses(state).items():
        print(f"  - name: {name}\n    repository: core\n    description: (core) Addon: {name}\n    version: ")
        print(f"    status: {'enabled' if is_enabled else 'disabled'}")
    return 0


def _kubectl(state: State, arguments: list[str]) -> int:
    if state.member:
        return kubectl(state, *arguments).returncode
    # A lone cluster, which has no API server in the lab.
    pod = {"metadata": {"namespace": "default", "name": "someones-work"}}
    node = {"metadata": {"name": state.hostname}}
    print(json.dumps({"items": {"nodes": [node], "pods": [pod] * ("busy" in state.faults)}.get(arguments[1], [])}))
    return 0


def _add_node(state: State, _arguments: list[str]) -> int:
    token = f"{secrets.token_hex(16)}/{secrets.token_hex(6)}"
    state.tokens.append(token)
    state.save()
    # The first address is that of a bridge, which no other machine can reach.
    print(json.dumps({"token": token, "urls": [f"{address}:25000/{token}" for address in ("172.17.0.1", "127.0.0.1")]}))
    return 0


def _join(state: State, arguments: list[str]) -> int:
    address, _slash, token = arguments[0].partition("/")
    if address != "127.0.0.1:25000":
        print(f"Contacting cluster at {address}\nPlease ensure the master node is reachable.")
        return 1
    machines = [State.load(path.parent) for path in Path(state.folder).parent.glob("*/state.json")]
    leader = next((machine for machine in machines if token in machine.tokens), None)
    if leader is None or "refuses-joins" in leader.faults:
        print(f"Connection failed. Invalid token {token} (500).")
        return 6
    leader.tokens.remove(token)
    leader.save()
    _enter_cluster(state, "worker" if "--worker" in arguments else "control-plane")
    state.save()
    print("Successfully joined the cluster.")
    return 0


def _enter_cluster(state: State, role: str) -> None:
    from lab.hardware import Machine

    kind = f"microk8s-{role.replace('-', '')}"
    machine = Machine(gpus=state.gpus, plugin_version=PLUGIN_VERSIONS.get(state.minor, "0.18.0"))
    node = machine.node(state.hostname, {"microk8s.io/cluster": "true", f"node.kubernetes.io/{kind}": kind})
    kubectl(state, "create", "-f", "-", objects=[{"apiVersion": "v1", "kind": "Node", **node}], quiet=True)
    state.member = role


def _leave(state: State, _arguments: list[str]) -> int:
    leave_cluster(state)
    state.save()
    return 0


def _remove_node(state: State, arguments: list[str]) -> int:
    if State.load(Path(state.folder).with_name(arguments[0])).member == "control-plane":
        print(f"Removal failed. Node {arguments[0]} is registered with dqlite.", file=sys.stderr)
        return 1
    return kubectl(state, "delete", "node", arguments[0]).returncode
