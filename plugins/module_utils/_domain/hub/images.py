"""Where images are built and kept."""

from __future__ import annotations

import re

from ..._errors import BadOptionError
from ..objects import Json
from ..values import at, get, merged
from .settings import Settings
from .situation import Situation

IMAGE_PREFIX = "config.BinderHub.image_prefix"
BUILD_NODES = "config.BinderHub.build_node_selector"
_DIND_ARGUMENTS = "dind.daemonset.extraArgs"
# Below the pod networks of VXLAN (1450), WireGuard (1420) and GKE (1460). With a larger one, builds hang at a download.
SAFE_MTU = 1400
_DOCKER_HUB_HOSTS = ("docker.io", "index.docker.io", "registry-1.docker.io")
_DOCKER_HUB_LOGIN = "https://index.docker.io/v1/"
# The form of each registry's prefix, and how to write it.
_PREFIXES = {
    "docker-hub": (
        r"((index\.|registry-1\.)?docker\.io/)?[a-z0-9]{4,40}/[^/]*",
        "<account>/r2d-, with 4 to 40 letters and digits",
    ),
    "artifact-registry": (
        r"[a-z0-9-]+-docker\.pkg\.dev/[^/]+/[^/]+/.*",
        "<region>-docker.pkg.dev/<project>/<repository>/r2d-",
    ),
    # `localhost` would be a different machine to the kubelet, the builder and BinderHub.
    "microk8s": (r"(?!localhost|127\.)[^/]+:32000/.*", "<a node's address>:32000/r2d-"),
    "other": (r"[^/]*[.:][^/]*/.*", "<the registry's host>/r2d-"),
}


def preset(settings: Settings) -> str | None:
    if settings.registry or not settings.image_prefix:
        return settings.registry
    host = _host(settings.image_prefix)
    if host is None:
        return "docker-hub"
    return (
        "artifact-registry" if host.endswith("-docker.pkg.dev") else "microk8s" if host.endswith(":32000") else "other"
    )


def check(settings: Settings, installed: Json) -> None:
    """A prefix that a hub works with already is not questioned."""
    kind, prefix = preset(settings), settings.image_prefix
    if not kind or not prefix or (prefix == get(installed, IMAGE_PREFIX) and not settings.registry):
        return
    form, example = _PREFIXES[kind]
    if not re.fullmatch(form, prefix):
        raise BadOptionError("image_prefix", prefix, f"does not suit the registry {kind}", f"Write it as {example}.")
    if kind != "docker-hub" and settings.registry_url and settings.registry_url.split("/")[2] != _host(prefix):
        remedy = "Begin it with that host, or leave registry_url out."
        raise BadOptionError("image_prefix", prefix, f"is not in the registry at {settings.registry_url}", remedy)


def layer(situation: Situation) -> Json:
    registry = _registry(situation)
    return merged(registry, _pull_secret(situation, merged(situation.plain, registry)), _builder(situation))


def _host(prefix: str) -> str | None:
    """None for Docker Hub, which the chart takes by default."""
    first = prefix.partition("/")[0]
    return first if ("." in first or ":" in first or first == "localhost") and first not in _DOCKER_HUB_HOSTS else None


def _registry(situation: Situation) -> Json:
    settings, kind = situation.settings, preset(situation.settings)
    given = merged(at(IMAGE_PREFIX, settings.image_prefix), at("registry.url", settings.registry_url))
    host = _host(settings.image_prefix or "")
    stays = host == _host(get(situation.installed, IMAGE_PREFIX) or "") and "registry" in situation.installed
    if not settings.image_prefix or (stays and not situation.is_own and not settings.registry):
        return merged(
            at("registry.url", get(situation.installed, "registry.url") if settings.image_prefix else None), given
        )

    derived: Json = {"registry": {"url": host and f"{'http' if kind == 'microk8s' else 'https'}://{host}"}}
    if kind == "artifact-registry" and str(get(situation.plain, "registry.password")).lstrip().startswith("{"):
        # The chart knows the user of a key file only for gcr.io.
        token_url = f"https://{host}/v2/token?service={host}"
        derived = merged(
            derived, at("registry.username", "_json_key"), at("config.DockerRegistry.token_url", token_url)
        )
    elif kind == "artifact-registry":
        derived = merged(derived, at("config.BinderHub.registry_class", "binderhub.registry.GoogleArtifactRegistry"))
    return merged(derived, given)


def _pull_secret(situation: Situation, present: Json) -> Json:
    """The chart's `registry` serves only the push and the check for an image, not the kubelet's pull."""
    is_private = situation.settings.registry_private
    username, password = get(present, "registry.username"), get(present, "registry.password")
    if is_private and not (username and password):
        raise BadOptionError("registry_private", True, "needs a login", "Give registry_username and registry_password.")
    if not (username and password and (situation.is_own if is_private is None else is_private)):
        return {}
    registry = get(present, "registry.url") or _DOCKER_HUB_LOGIN
    return at(
        "jupyterhub.imagePullSecret", {"create": True, "registry": registry, "username": username, "password": password}
    )


def _builder(situation: Situation) -> Json:
    settings, facts = situation.settings, situation.facts
    mtu = settings.builder_mtu or ((facts.pod_mtu or SAFE_MTU) if situation.is_own else None)
    ours = [f"--mtu={mtu}"] if mtu else []
    if preset(settings) == "microk8s" and settings.image_prefix:
        ours.append(f"--insecure-registry={_host(settings.image_prefix)}")
    flags = tuple(argument.partition("=")[0] for argument in ours)
    theirs = [] if situation.is_own else get(situation.installed, _DIND_ARGUMENTS) or []
    arguments = [*(argument for argument in theirs if not str(argument).startswith(flags)), *ours]

    nodes = settings.builder_node_selector
    nodes = facts.cpu_nodes if nodes is None and situation.is_own else nodes
    return merged(at(_DIND_ARGUMENTS, arguments if ours else None), at(BUILD_NODES, nodes or None))
