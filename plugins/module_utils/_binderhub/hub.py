"""The plan of binderhub_release."""

from __future__ import annotations

import secrets
import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from .._clients.kubernetes import PODS
from .._domain import capacity, masking, typed, values
from .._domain.hub import layers, risks, staleness
from .._domain.hub.compose import RECORD, Composition, chosen_pools, compose
from .._domain.hub.settings import Settings
from .._domain.hub.shape import Shape
from .._domain.hub.spawner import SINGLEUSER
from .._domain.objects import Json, labels_of
from .._domain.pods import UNFINISHED
from .._domain.wording import listing
from .._errors import BadOptionError, GpuCommonsError
from .._helm.chart import ChartSource
from .._helm.installed import Installed, read_installed
from .._helm.release import Rollout, WantedRelease, release_name
from .._helm.session import Session
from .._nvidia.survey import survey
from .._reconcile import Plan
from .discovery import CHART_NAME, find_place

CHART_REPOSITORY = "https://jupyterhub.github.io/helm-chart"
CHART_VERSION = "1.0.0-0.dev.git.3941.h9056a226"
PROXY_TOKEN = "jupyterhub.proxy.secretToken"


@dataclass(frozen=True)
class WantedHub:
    name: str | None
    namespace: str | None
    adopt: bool
    source: ChartSource
    capacity: list[Json] | None
    settings: Settings
    vaulted_texts: Collection[str] = field(repr=False)

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> WantedHub:
        files = options["values_files"]
        if files and not all(isinstance(item, dict) for item in files):
            raise GpuCommonsError(
                "values_files: the files were not read.", "Call the module as a task, by its full name."
            )
        contents = None if files is None else values.merged(*(item["values"] for item in files))
        chart = (options["chart"] or CHART_NAME).strip()
        repository = options["chart_repo_url"] or (CHART_REPOSITORY if chart == CHART_NAME else None)
        return cls(
            name=options["name"] and release_name("name", options["name"]),
            namespace=options["namespace"] and typed.dns_label("namespace", options["namespace"]),
            adopt=options["adopt"],
            source=ChartSource.from_options({**options, "chart": chart, "chart_repo_url": repository}),
            capacity=options["capacity"],
            settings=Settings.read(
                {name: options[name] for name in Settings.names() if name != "host"}
                | {"host": options["binder_host"], "values_files": contents},
                shown_as={"host": "binder_host"},
            ),
            vaulted_texts=masking.texts_in([item["vaulted"] for item in files or []]),
        )


def plan(session: Session, wanted: WantedHub) -> Plan:
    place = find_place(session.helm, wanted.name, wanted.namespace)
    installed = read_installed(session, place.name, place.namespace)
    shape, composition = _compose(session, wanted, installed.values if installed else None)
    release = WantedRelease(place.name, place.namespace, wanted.source, _final_values(composition, installed))
    record_path = (*RECORD.split("."),)
    rollout = Rollout(session, release, wanted.source, installed, CHART_VERSION, wanted.vaulted_texts, [record_path])
    _check_chart(rollout, wanted)
    if installed and not composition.record.is_own and not wanted.adopt and (rollout.upgrades or installed.is_pending):
        raise GpuCommonsError(
            f"{release.title} is a BinderHub that this collection did not install, and it would change.",
            "Set binderhub_adopt: true to allow that. A run with --check --diff then shows what changes.",
        )

    base = rollout.plan()
    sessions = list(session.kube.each(PODS.within(place.namespace), "component=singleuser-server", UNFINISHED))
    disruptions = list(base.disruptions)
    if installed and rollout.upgrades:
        old = risks.HubState(str(installed.chart), installed.values, installed.objects)
        new = risks.HubState(str(rollout.chart), rollout.values, rollout.objects)
        disruptions += risks.disruptions(old, new, sessions, time.time())
    hub = {
        "host": next(iter(values.get(rollout.values, "ingress.hosts") or []), None),
        "hub_url": values.get(rollout.values, layers.HUB_URL),
        "pools": shape.ids,
        "resources": shape.resources,
        "quota": staleness.quota(rollout.values),
        "sessions": len(sessions),
    }
    return replace(
        base,
        result=base.result | {"hub": hub},
        disruptions=disruptions,
        warnings=[*place.warnings, *composition.warnings, *_unready_pools(shape)],
    )


def _compose(session: Session, wanted: WantedHub, installed: Json | None) -> tuple[Shape, Composition]:
    pools = chosen_pools(wanted.settings, installed)
    if wanted.capacity is not None:
        shape = Shape.choose(wanted.capacity, pools)
        return shape, compose(shape, wanted.settings, installed)
    found = survey(session.kube)
    shape = Shape.choose(capacity.entries(found.platform, found.nodes), pools)
    composition = compose(shape, wanted.settings, installed)
    if selector := values.get(composition.values, f"{SINGLEUSER}.nodeSelector"):
        reachable = [node for node in found.nodes if selector.items() <= labels_of(node.manifest).items()]
        pool_names = {entry["pool"] for entry in shape.entries}
        offers = [offer for node in reachable if node.pool in pool_names for offer in node.offers]
        slots = sum(offer.slots for offer in offers if offer.resource in shape.resources)
        if not slots:
            remedy = "Correct it in extra_values. Sharing adds -SHARED to the label nvidia.com/gpu.product."
            raise BadOptionError(f"{SINGLEUSER}.nodeSelector", selector, "matches no node with GPU slots", remedy)
        composition = compose(shape, wanted.settings, installed, quota=slots)
    return shape, replace(composition, warnings=[*found.warnings, *composition.warnings])


def _final_values(composition: Composition, installed: Installed | None) -> Json:
    result = composition.values
    if installed is None:
        _check_complete(result)
        # Left to the chart, the token is drawn twice, and the first upgrade then restarts the proxy.
        result = values.merged(values.at(PROXY_TOKEN, secrets.token_hex(32)), result)
    elif values.same(result, installed.values):
        # Someone else's hub that is right already needs no record of ours.
        return result
    return values.merged(result, composition.record.as_values())


def _check_complete(result: Json) -> None:
    needed = {"binderhub_hub_host": layers.HUB_URL}
    if values.get(result, "config.BinderHub.use_registry"):
        needed["binderhub_image_prefix"] = layers.IMAGE_PREFIX
    if missing := [variable for variable, path in needed.items() if not values.get(result, path)]:
        raise GpuCommonsError(f"A new hub cannot work without {' and '.join(missing)}.", "Set them in the inventory.")


def _check_chart(rollout: Rollout, wanted: WantedHub) -> None:
    chart, installed = rollout.chart, rollout.installed
    if chart.name != CHART_NAME:
        raise BadOptionError("chart", wanted.source.reference, f"is the chart {chart.name}", "Give BinderHub's chart.")
    if installed and rollout.changes_chart and not wanted.source.version:
        problem = f"has version {chart.version}, and the installed hub keeps {installed.chart.version}"
        remedy = f"Set binderhub_chart_version: {chart.version} to change it, or give the installed chart."
        raise BadOptionError("chart", wanted.source.reference, problem, remedy)


def _unready_pools(shape: Shape) -> list[str]:
    short = [
        f"{entry['id']} ({entry['ready_slots']} of {entry['slots']})"
        for entry in shape.entries
        if entry.get("ready_slots") not in (None, entry["slots"]) and not entry.get("autoscaled")
    ]
    return [f"The launch quota counts slots that are not ready now. Ready are: {listing(short)}."] if short else []
