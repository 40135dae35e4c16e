"""What MicroK8s's versions take, and which machines and versions go together."""

from __future__ import annotations

import ipaddress
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .._errors import BadOptionError, GpuCommonsError
from . import operator_values, typed

DEFAULT_CHANNEL = "1.35/stable"
# BinderHub's chart needs Kubernetes 1.28.
OLDEST = (1, 28)
CONTROL_PLANE, WORKER = "control-plane", "worker"
ROLES = {"controlplane": CONTROL_PLANE, "master": CONTROL_PLANE, "worker": WORKER}
GPU_ADDONS = ("nvidia", "gpu")
Minor = tuple[int, int]


def minor(version: str) -> Minor:
    match = re.match(r"v?(\d+)\.(\d+)", version)
    return (int(match[1]), int(match[2])) if match else (0, 0)


def channel(option: str, value: object) -> str:
    match = re.fullmatch(r"v?(\d+\.\d+)(/(?:stable|candidate|beta|edge))?", typed.text(value).lower())
    if not match or minor(match[1]) < OLDEST:
        remedy = f"Write it like '{DEFAULT_CHANNEL}', from 1.28 on. `latest` moves, and `-strict` has no GPU addon."
        raise BadOptionError(option, value, "is not a pinned channel", remedy)
    return match[1] + (match[2] or "/stable")


def pinned_channel(tracked: str, version: str) -> str:
    """The channel that gives a new node this version, also where the cluster tracks `latest`."""
    return tracked if re.fullmatch(r"\d+\.\d+/\w+", tracked) else "{}.{}/stable".format(*minor(version))


def check_refresh(version: str, wanted: str) -> None:
    step = minor(wanted)[1] - minor(version)[1]
    if step not in (0, 1):
        remedy = f"Kubernetes moves up one minor version at a time: the next is 1.{minor(version)[1] + 1}/stable."
        raise BadOptionError("channel", wanted, f"cannot follow the installed {version}", remedy)


@dataclass(frozen=True)
class GpuFlags:
    driver: str
    operator_version: str | None
    default_runtime: bool | None

    def arguments(self, version: Minor) -> list[str]:
        """The driver mode is always given: left to itself, the addon asks only the node that it runs on."""
        prefix = "--gpu-operator-" if version >= (1, 29) else "--"
        flags = [
            f"{prefix}driver={self.driver}",
            f"{prefix}{'' if self.default_runtime else 'no-'}set-as-default-runtime",
        ]
        if self.operator_version:
            flags.append(f"{prefix}version={self.operator_version}")
            if version < (1, 35) and operator_values.needs_config_source(self.operator_version):
                # After the three variables that these addons set themselves.
                name, value = operator_values.CONFIG_SOURCE
                flags += [f"{prefix}set=toolkit.env[3].name={name}", f"{prefix}set=toolkit.env[3].value={value}"]
        return flags


def gpu_addon(version: Minor) -> str:
    return "nvidia" if version >= (1, 29) else "gpu"


def check_version_pair(version: Minor, driver_version: str) -> None:
    if version in ((1, 33), (1, 34)) and driver_version.startswith("580"):
        raise GpuCommonsError(
            f"On MicroK8s {version[0]}.{version[1]} with driver 580, the GPU addon's pods are known to stay in Init.",
            "Use the channel 1.32/stable or 1.35/stable, or add version-pair to ignore_checks.",
        )


def firewall_rules(role: str, sources: Sequence[str]) -> Iterator[str]:
    """As `ufw show added` prints them."""
    for interface in ("vxlan.calico", "cali+"):
        yield from (
            f"allow in on {interface}",
            f"allow out on {interface}",
            f"route allow in on {interface}",
            f"route allow out on {interface}",
        )
    yield from ("allow 80/tcp", "allow 443/tcp")
    # The kubelet and Calico's VXLAN; the API server, the join agent and dqlite.
    ports = [
        (10250, "tcp"),
        (4789, "udp"),
        *([(16443, "tcp"), (25000, "tcp"), (19001, "tcp")] if role == CONTROL_PLANE else []),
    ]
    for port, protocol in ports:
        yield from [f"allow from {source} to any port {port} proto {protocol}" for source in sources] or [
            f"allow {port}/{protocol}"
        ]


def network(option: str, value: object) -> str:
    try:
        parsed = ipaddress.ip_network(typed.text(value))
    except ValueError as error:
        raise BadOptionError(option, value, "is not an address or a network", "Write it like 192.0.2.0/24.") from error
    return str(parsed.network_address if parsed.num_addresses == 1 else parsed)
