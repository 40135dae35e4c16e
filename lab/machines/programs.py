"""A lab machine's system programs: python -m lab.machines.programs FOLDER PROGRAM ARGUMENTS"""

import shutil
import sys
import time
from collections.abc import Callable
from pathlib import Path

from lab.machines import microk8s
from lab.machines.state import BOOT_ID, SNAP_DATA, State

START_LAG = 0.5


def nvidia_smi(state: State, _arguments: list[str]) -> int:
    print(state.driver or "NVIDIA-SMI has failed because it couldn't communicate with the NVIDIA driver.")
    return 0 if state.driver else 9


def apt_get(state: State, arguments: list[str]) -> int:
    if "install" in arguments:
        package = arguments[-1]
        if not package.startswith("nvidia-driver-"):
            print(f"E: Unable to locate package {package}", file=sys.stderr)
            return 100
        state.log("apt-get", "install", package)
        state.packages.append(package)
        state.install_program("nvidia-smi")
        state.save()
    return 0


def dpkg_query(state: State, arguments: list[str]) -> int:
    print("install ok installed" if arguments[-1] in state.packages else "", end="")
    return int(arguments[-1] not in state.packages)


def reboot(state: State, arguments: list[str]) -> int:
    if arguments[-2:] != ["systemctl", "reboot"]:
        return 1
    state.log("reboot")
    if state.packages and "secure-boot" not in state.faults:
        state.driver = f"{state.packages[-1].removeprefix('nvidia-driver-')}.10"
    state.ready_at = time.time() + START_LAG
    state.save()
    state.write(BOOT_ID, f"{time.time_ns()}\n")
    return 0


def ufw(state: State, arguments: list[str]) -> int:
    if arguments == ["status"]:
        print(f"Status: {'inactive' if state.ufw_rules is None else 'active'}")
    elif arguments == ["show", "added"]:
        print(
            "Added user rules (see 'ufw status' for running firewall):",
            *(f"ufw {rule}" for rule in state.ufw_rules or []),
            sep="\n",
        )
    else:
        state.log("ufw", *arguments)
        state.ufw_rules = [*(state.ufw_rules or []), " ".join(arguments)]
        state.save()
    return 0


def snap(state: State, arguments: list[str]) -> int:
    channel = next((word.removeprefix("--channel=") for word in arguments if word.startswith("--channel=")), None)
    if arguments[0] == "list":
        if state.channel is None:
            print("error: no matching snaps installed", file=sys.stderr)
            return 1
        print("Name      Version  Rev   Tracking     Publisher   Notes")
        print(f"microk8s  v1.{state.minor}.3  8148  {state.channel}  canonical**  classic{',held' * state.is_held}")
        return 0
    if arguments[0] == "install" and "--classic" not in arguments:
        print('error: This revision of snap "microk8s" was published using classic confinement', file=sys.stderr)
        return 1
    state.log("snap", *arguments)
    if arguments[0] == "remove":
        microk8s.leave_cluster(state)
        state.channel, state.is_held = None, False
        Path(state.folder, "bin", "microk8s").unlink()
        shutil.rmtree(state.path(SNAP_DATA))
    elif "--hold" in arguments:
        state.is_held = True
    else:
        state.channel, state.ready_at = channel, time.time() + START_LAG
        if arguments[0] == "install":
            microk8s.install(state)
    state.save()
    return 0


def says(text: Callable[[State], str]) -> Callable[[State, list[str]], int]:
    def program(state: State, _arguments: list[str]) -> int:
        print(text(state))
        return 0

    return program


PROGRAMS = {
    "hostname": says(lambda state: state.hostname),
    "uname": says(lambda state: state.architecture),
    "nvidia-smi": nvidia_smi,
    "apt-get": apt_get,
    "dpkg-query": dpkg_query,
    "systemd-run": reboot,
    "ufw": ufw,
    "snap": snap,
    "microk8s": microk8s.main,
}

if __name__ == "__main__":
    sys.exit(PROGRAMS[sys.argv[2]](State.load(Path(sys.argv[1])), sys.argv[3:]))
