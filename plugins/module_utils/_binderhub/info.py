"""The plan of binderhub_info. It reads Helm's Secrets itself, so that sharing GPUs needs no helm binary."""

from __future__ import annotations

import base64
import gzip
import json

from .._clients.kubernetes import DEPLOYMENTS, SECRETS, ForbiddenError, Kubernetes
from .._domain.hub import access, staleness
from .._domain.hub.record import Record
from .._domain.objects import Json, dig
from .._errors import MissingPrerequisiteError
from .._reconcile import Plan
from .discovery import CHART_NAME


def plan(kube: Kubernetes, capacity: list[Json] | None) -> Plan:
    try:
        hubs = _hubs(kube, capacity)
    except ForbiddenError as error:
        return Plan(result={"hubs": None}, warnings=[f"{error.cause} So no hub was checked against the capacity."])
    warnings = [
        f"The hub {hub['namespace']}/{hub['name']} is stale: {hub['stale']}. Run the binderhub playbook."
        for hub in hubs
        if hub["stale"]
    ]
    return Plan(result={"hubs": hubs}, warnings=warnings)


def only_url(kube: Kubernetes, namespace: str | None) -> str:
    urls = [hub["url"] for hub in _hubs(kube, None) if hub["url"] and namespace in (None, hub["namespace"])]
    if len(urls) != 1:
        cause = f"The cluster has {len(urls)} hubs whose address is known."
        raise MissingPrerequisiteError(cause, "Install one, choose one by namespace, or give its url.")
    return str(urls[0])


def _hubs(kube: Kubernetes, capacity: list[Json] | None) -> list[Json]:
    # The chart's object names are fixed, which spares us reading every release.
    releases = [_release(kube, item) for item in kube.each(DEPLOYMENTS, fields="metadata.name=binder")]
    return [
        _describe(item, capacity) for item in releases if item and dig(item, "chart", "metadata", "name") == CHART_NAME
    ]


def _release(kube: Kubernetes, deployment: Json) -> Json | None:
    name = dig(deployment, "metadata", "annotations", "meta.helm.sh/release-name")
    if not name:
        return None
    stored = kube.each(SECRETS.within(deployment["metadata"]["namespace"]), f"owner=helm,name={name},status=deployed")
    newest = max(stored, key=lambda secret: int(secret["metadata"]["labels"]["version"]), default=None)
    # Helm encodes the release once itself, and Kubernetes encodes every Secret.
    return newest and json.loads(gzip.decompress(base64.b64decode(base64.b64decode(newest["data"]["release"]))))


def _describe(release: Json, capacity: list[Json] | None) -> Json:
    installed = release.get("config") or {}
    return {
        "name": release["name"],
        "namespace": release["namespace"],
        "chart_version": release["chart"]["metadata"]["version"],
        "url": Record.of(installed).url or access.ingress_url(installed),
        "resources": staleness.gpu_requests(installed),
        "quota": staleness.quota(installed),
        "stale": staleness.why_stale(installed, capacity) if capacity else None,
    }
