"""What must be true of a machine before anything is installed on it."""

from __future__ import annotations

import re
from dataclasses import dataclass

from .._clients.machine import Machine
from .._clients.microk8s import SNAP_DATA
from .._domain import microk8s
from .._errors import GpuCommonsError

_NVIDIA_VENDOR, _DISPLAY_CLASS = "0x10de", "0x03"
_TEMPLATE = f"{SNAP_DATA}/args/containerd-template.toml"


@dataclass(frozen=True)
class Needs:
    gpu: bool
    driver: str
    driver_package: str | None
    ignore_checks: list[str]


@dataclass(frozen=True)
class Driver:
    # None unless it works.
    version: str | None
    complaint: str
    is_installed: bool
    awaits_reboot: bool

    @classmethod
    def read(cls, machine: Machine, package: str | None, installed_in_this_boot: bool) -> Driver:
        complaint = "nvidia-smi is not installed"
        if machine.has("nvidia-smi"):
            output = machine.attempt("nvidia-smi", "--query-gpu=driver_version", "--format=csv,noheader")
            if output.status == 0 and output.text.split():
                return cls(output.text.split()[0], "", is_installed=True, awaits_reboot=False)
            complaint = output.summary
        status = machine.attempt("dpkg-query", "--show", "--showformat=${Status}", package).text if package else ""
        return cls(None, complaint, "ok installed" in status, installed_in_this_boot)


def check(
    machine: Machine, needs: Needs, version: microk8s.Minor, driver: Driver, is_working: bool, refreshes: bool
) -> list[str]:
    """Returns warnings. What is only known to go wrong is no reason to stop a node whose GPUs work."""
    if re.search(r"^\s*disabled_plugins\s*=.*cri\b", machine.read(_TEMPLATE) or "", re.MULTILINE):
        raise GpuCommonsError(
            f"{_TEMPLATE} turns off containerd's CRI, as Docker's config does, so no pod can run.",
            "Remove Docker, take cri out of disabled_plugins there, and restart MicroK8s.",
        )
    warnings = []
    if machine.has("dockerd") or machine.path("/run/containerd/containerd.sock").exists():
        cause = "Docker's containerd is here too. NVIDIA's toolkit can copy its config, which stops all pods."
        if needs.gpu and not is_working and "docker" not in needs.ignore_checks:
            raise GpuCommonsError(
                cause, "Remove Docker, which the hub's builder does not need, or add docker to ignore_checks."
            )
        warnings.append(cause)
    if needs.gpu:
        _check_hardware(machine)
        _check_driver(needs, driver)
        if needs.driver == "host" and (refreshes or not is_working) and "version-pair" not in needs.ignore_checks:
            microk8s.check_version_pair(version, driver.version or re.sub(r"^\D+", "", needs.driver_package or ""))
    return warnings


def _check_hardware(machine: Machine) -> None:
    remedy = "Set microk8s_gpu: false if this machine is to have no GPU."
    if (architecture := machine.run("uname", "-m").strip()) != "x86_64":
        raise GpuCommonsError(f"This machine is {architecture}, and MicroK8s's GPU addon is only for x86_64.", remedy)
    devices = machine.path("/sys/bus/pci/devices").glob("*/vendor")
    cards = [path for path in devices if path.read_text().strip() == _NVIDIA_VENDOR]
    if not any(path.with_name("class").read_text().startswith(_DISPLAY_CLASS) for path in cards):
        raise GpuCommonsError("This machine has no NVIDIA card on its PCI bus.", remedy)


def _check_driver(needs: Needs, driver: Driver) -> None:
    if needs.driver != "host" or driver.version:
        return
    cause = f"The NVIDIA driver does not work on this machine: {driver.complaint}."
    if not needs.driver_package:
        raise GpuCommonsError(
            cause, "Install it, name its package in microk8s_driver_package, or set microk8s_gpu_driver: operator."
        )
    if driver.is_installed and not driver.awaits_reboot:
        remedy = f"{needs.driver_package} is installed. Reboot if it was upgraded, or else check Secure Boot."
        raise GpuCommonsError(cause, remedy)
