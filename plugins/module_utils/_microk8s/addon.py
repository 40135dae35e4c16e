"""The plan of microk8s_addon."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from .._clients.microk8s import MicroK8s
from .._domain import microk8s, typed, versions
from .._domain.microk8s import GpuFlags
from .._domain.objects import Json, dig, labels_of
from .._domain.operator_values import DRIVERS
from .._domain.wording import suggestion
from .._errors import BadOptionError, GpuCommonsError
from .._marks import addon_annotation, read_record, write_record
from .._reconcile import Plan, Step
from .._waiting import Waiting
from . import effects
from .report import driver_of


@dataclass(frozen=True)
class WantedAddon:
    name: str
    is_enabled: bool
    arguments: list[str] | None
    gpu: GpuFlags | None

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> WantedAddon:
        name, is_enabled = (
            typed.text(options["name"] or "").lower().removeprefix("core/"),
            options["state"] == "enabled",
        )
        gpu = None
        if name in microk8s.GPU_ADDONS:
            if is_enabled and not options["driver"]:
                problem = "needs driver, since the addon would guess it from this one node"
                raise BadOptionError("name", name, problem, "Give driver: host or driver: operator.")
            version = options["operator_version"] and "v" + typed.text(options["operator_version"]).removeprefix("v")
            name, gpu = (
                "nvidia",
                GpuFlags(
                    typed.choice("driver", options["driver"] or "host", DRIVERS),
                    version,
                    options["default_runtime"],
                ),
            )
        if name == "metallb" and is_enabled and not options["arguments"]:
            raise BadOptionError("name", name, "needs its addresses", "Give arguments: [192.0.2.10-192.0.2.20].")
        return cls(name, is_enabled, options["arguments"], gpu)

    @property
    def annotation(self) -> str:
        return addon_annotation(self.name)

    @property
    def digest(self) -> str:
        """Arguments can hold a password, so only this is stored."""
        return hashlib.sha256("\0".join(self.arguments or []).encode()).hexdigest()


def plan(client: MicroK8s, wanted: WantedAddon, waiting: Waiting) -> Plan:
    addons, snap = client.control_plane_status().addons, client.snap()
    version = microk8s.minor(snap.version if snap else "")
    name = microk8s.gpu_addon(version) if wanted.gpu else wanted.name
    key = next((key for key in addons if name in (key, key.partition("/")[2])), None)
    if key is None:
        remedy = suggestion(name, {key.partition("/")[2] for key in addons})
        raise BadOptionError("name", name, f"is not an addon of MicroK8s {snap and snap.version}", remedy)
    policies = client.cluster_policies() if wanted.gpu else []
    is_on = addons[key] or bool(policies)
    if not wanted.is_enabled:
        return _disabling(client, wanted, key, waiting) if is_on else Plan(result={"ignored_flags": []})

    arguments = [*(wanted.gpu.arguments(version) if wanted.gpu else []), *(wanted.arguments or [])]
    ignored = list(_ignored_flags(client, wanted, policies)) if is_on else []

    def enable() -> None:
        _record(client, wanted, write_record({"arguments": wanted.digest}))
        output = client.attempt("enable", key, *arguments)
        if output.status or (wanted.gpu and not client.cluster_policies()):
            raise GpuCommonsError(
                f"The addon {name} was not enabled. It printed: {output.summary}.", "Put that right, and run again."
            )

    def verify() -> Json:
        remedy = "Look at those pods. Where the addon's Helm install broke off, disable it and enable it again."
        waiting.verify(lambda: _pending(client, wanted, key), f"the addon {name}", remedy)
        return {}

    shown = " ".join(["enabled", *(wanted.gpu.arguments(version) if wanted.gpu else [])])
    return Plan(
        stages=[] if is_on else [[Step(f"Addon {name}", "disabled", shown, enable)]],
        result={"ignored_flags": ignored},
        warnings=[f"The addon {name} is enabled already and takes no new flags: {text}." for text in ignored],
        verify=verify,
    )


def _disabling(client: MicroK8s, wanted: WantedAddon, key: str, waiting: Waiting) -> Plan:
    def disable() -> None:
        client.run("disable", key, *(wanted.arguments or []))
        _record(client, wanted, None)
        waiting.verify(
            lambda: ["it is still on"] if client.status().addons.get(key, True) else [],
            f"the addon {key}",
            "Run again.",
        )

    loss = "every GPU session, and deletes the operator's CRDs" if wanted.gpu else "whatever relies on it"
    return Plan(
        stages=[[Step(f"Addon {key.partition('/')[2]}", "enabled", "disabled", disable)]],
        result={"ignored_flags": []},
        disruptions=[f"disabling the addon {key} strands {loss}"],
    )


def _record(client: MicroK8s, wanted: WantedAddon, record: str | None) -> None:
    change = f"{wanted.annotation}={record}" if record else f"{wanted.annotation}-"
    client.run("kubectl", "annotate", "namespace", "kube-system", "--overwrite", change)


def _pending(client: MicroK8s, wanted: WantedAddon, key: str) -> list[str]:
    if wanted.gpu:
        policies = client.cluster_policies()
        return effects.nodes_without_slots(client, policies[0]) if policies else ["there is no ClusterPolicy"]
    reasons = effects.unready_workloads(client, wanted.name)
    return reasons or ([] if client.status().addons.get(key) else ["`microk8s status` does not list it as enabled"])


def _ignored_flags(client: MicroK8s, wanted: WantedAddon, policies: list[Json]) -> Iterator[str]:
    if wanted.gpu and policies:
        yield from _ignored_gpu_flags(wanted.gpu, policies[0])
    if wanted.arguments is not None:
        text = dig(client.objects("namespace", "kube-system")[0], "metadata", "annotations", wanted.annotation)
        stored = read_record(text, f"the annotation {wanted.annotation} of kube-system").get("arguments")
        if stored != wanted.digest and (stored or wanted.arguments):
            known = (
                "differ from those that it was enabled with"
                if stored
                else "cannot be compared, as it was enabled by hand"
            )
            yield f"the arguments {known}; to apply them, disable it first"


def _ignored_gpu_flags(flags: GpuFlags, policy: Json) -> Iterator[str]:
    if driver_of(policy) != flags.driver:
        yield f"driver is {driver_of(policy)}, not {flags.driver}; change it with gpu_operator_driver"
    # `microk8s status` shows another version than the installed one.
    installed = versions.split_chart(labels_of(policy).get("helm.sh/chart", ""))[1]
    if flags.operator_version and not versions.is_same(flags.operator_version, installed):
        yield f"the operator is {installed}, not {flags.operator_version}; upgrade it with gpu_operator_version"
    variables = {item["name"]: item.get("value") for item in dig(policy, "spec", "toolkit", "env") or []}
    is_default = variables.get("CONTAINERD_SET_AS_DEFAULT") in ("1", "true")
    if flags.default_runtime not in (None, is_default):
        yield f"default_runtime is {str(is_default).lower()}; change CONTAINERD_SET_AS_DEFAULT in gpu_operator_values"
