"""Which changes to a hub end or expose its users' work."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

from ..objects import Json, created_at, dig, name_of
from ..values import get
from ..wording import counted, listing
from .access import HUB_URL
from .layers import IDLE_TIMEOUT, MAX_AGE
from .login import AUTHENTICATOR

_CHART_DEFAULTS = {MAX_AGE: 0, IDLE_TIMEOUT: 3600}


@dataclass(frozen=True)
class HubState:
    chart: str
    values: Json
    objects: Sequence[Json]

    @property
    def has_login(self) -> bool:
        authenticator = str(get(self.values, AUTHENTICATOR)).lower()
        lets_anyone_in = any(word in authenticator for word in ("dummy", "tmp"))
        has_password = get(self.values, "jupyterhub.hub.config.DummyAuthenticator.password")
        return bool(get(self.values, "config.BinderHub.auth_enabled") and (has_password or not lets_anyone_in))

    @property
    def address(self) -> str:
        """What the links to its sessions hold."""
        return urlsplit(get(self.values, HUB_URL) or "").netloc

    @property
    def proxies(self) -> dict[str, Json]:
        """The pod templates of the Deployments that carry sessions' connections."""
        templates = {
            name_of(item): dig(item, "spec", "template") for item in self.objects if item.get("kind") == "Deployment"
        }
        return {
            name: template
            for name, template in templates.items()
            if dig(template, "metadata", "labels", "component") in ("proxy", "autohttps")
        }

    def cull_limit(self, path: str) -> float:
        limit = (
            get(self.values, path, _CHART_DEFAULTS[path]) if get(self.values, "jupyterhub.cull.enabled", True) else 0
        )
        return float(limit or "inf")


def disruptions(old: HubState, new: HubState, sessions: Sequence[Json], now: float) -> Iterator[str]:
    if old.has_login and not new.has_login:
        yield "login would be turned off, which opens the hub to anyone"
    if not sessions:
        return
    if old.chart != new.chart:
        yield f"the chart would change from {old.chart} to {new.chart} under {named_sessions(sessions)}"
    elif any(new.proxies.get(name) != template for name, template in old.proxies.items()):
        yield f"the proxy would restart, which cuts the connections of {named_sessions(sessions)}"
    if old.address and old.address != new.address:
        yield f"the hub would move from {old.address} to {new.address}, away from {named_sessions(sessions)}"
    # The cluster does not show when a session was last active, so one that is old enough may also be idle.
    for option, path, verb in (("cull_max_age", MAX_AGE, "would"), ("cull_timeout", IDLE_TIMEOUT, "could")):
        limit = new.cull_limit(path)
        if limit < old.cull_limit(path) and (older := [pod for pod in sessions if now - created_at(pod) > limit]):
            yield f"{option} of {limit:.0f} s {verb} end {named_sessions(older)} at once"


def named_sessions(sessions: Sequence[Json]) -> str:
    return f"{counted(len(sessions), 'live session')} ({listing([name_of(pod) for pod in sessions])})"
