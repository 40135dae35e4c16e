"""The Helm values that each source contributes: our defaults, the capacity, and the settings."""

from __future__ import annotations

from urllib.parse import urlsplit

from .. import values
from ..objects import Json
from ..typed import MIB
from ..values import at, get, merged
from . import spawner
from .settings import Address, Settings
from .shape import Shape, distinct
from .spawner import SINGLEUSER

QUOTA = "config.LaunchQuota.total_quota"
FAILURE_LIMIT = "jupyterhub.hub.consecutiveFailureLimit"
HUB_URL = "config.BinderHub.hub_url"
IMAGE_PREFIX = "config.BinderHub.image_prefix"
LIMITS = f"{SINGLEUSER}.extraResource.limits"
GUARANTEES = f"{SINGLEUSER}.extraResource.guarantees"
TOLERATIONS = f"{SINGLEUSER}.extraTolerations"
AFFINITY = f"{SINGLEUSER}.extraNodeAffinity.required"
VOLUMES = f"{SINGLEUSER}.storage.extraVolumes"
MOUNTS = f"{SINGLEUSER}.storage.extraVolumeMounts"
MAX_AGE = "jupyterhub.cull.maxAge"
IDLE_TIMEOUT = "jupyterhub.cull.timeout"

SHM_NAME, SHM_PATH = "shm", "/dev/shm"
DEFAULT_SHM = 1024 * MIB
DEFAULT_MAX_AGE = 4 * 3600
DEFAULT_CPU_GUARANTEE = 0.1
DEFAULT_MEMORY_GUARANTEE = 256 * MIB
_DOCKER_HUB = ("docker.io", "index.docker.io", "registry-1.docker.io")


def for_every_hub() -> Json:
    # By default five launches in a row that find no slot make JupyterHub exit.
    return at(FAILURE_LIMIT, 0)


def for_own_hub() -> Json:
    return merged(
        at("config.BinderHub", {"use_registry": True, "hub_url_local": "http://proxy-public"}),
        # The chart's default needs a Docker daemon on the node.
        at("imageBuilderType", "dind"),
        at(SINGLEUSER, {"uid": 1000, "allowPrivilegeEscalation": False}),
        at("jupyterhub.cull.enabled", True),
        at(MAX_AGE, DEFAULT_MAX_AGE),
    )


def shared_memory(size: int, name: str = SHM_NAME) -> Json:
    volume = {"name": name, "emptyDir": {"medium": "Memory", "sizeLimit": f"{size // MIB}Mi"}}
    return merged(at(VOLUMES, [volume]), at(MOUNTS, [{"name": name, "mountPath": SHM_PATH}]))


def from_capacity(shape: Shape, quota: int, own_tolerations: list[Json], own_affinity: list[Json]) -> Json:
    """The hub's own tolerations and affinity hold as well as the capacity's."""
    affinity = [_both(own, term) for own in own_affinity or [{}] for term in shape.node_affinity or [{}]]
    annotations = {name: spawner.literal(text) for name, text in shape.annotations.items()}
    return merged(
        at(QUOTA, quota),
        at(LIMITS, shape.resources),
        at(TOLERATIONS, distinct([*own_tolerations, *shape.tolerations]) or None),
        at(AFFINITY, affinity if any(affinity) else None),
        at(f"{SINGLEUSER}.extraAnnotations", annotations or None),
        at(f"{SINGLEUSER}.extraPodConfig.runtimeClassName", shape.runtime_class),
        at(f"{SINGLEUSER}.extraPodConfig.hostIPC", shape.host_ipc or None),
    )


def from_settings(settings: Settings, present: Json, is_own: bool) -> Json:
    """`present` holds the values that these go on top of."""
    memory = {"limit": settings.session_memory, "guarantee": settings.session_memory_guarantee}
    return merged(
        _addresses(settings, present, is_own),
        _registry(settings, present),
        at("imageBuilderType", settings.builder),
        at(f"{SINGLEUSER}.cpu.limit", settings.session_cpu),
        at(f"{SINGLEUSER}.cpu.guarantee", settings.session_cpu_guarantee),
        *(at(f"{SINGLEUSER}.memory.{bound}", size and spawner.memory(size)) for bound, size in memory.items()),
        shared_memory(settings.session_shm, shm_volume(present) or SHM_NAME) if settings.session_shm else {},
        at(MAX_AGE, settings.cull_max_age),
        at(IDLE_TIMEOUT, settings.cull_timeout),
        at("jupyterhub.cull.enabled", True if settings.cull_max_age or settings.cull_timeout else None),
    )


def small_guarantees(present: Json, cpu: bool, memory: bool) -> Json:
    """With no guarantee Kubernetes reserves the whole limit, and a node then holds fewer sessions than slots."""
    layer: Json = {}
    cores, size = get(present, f"{SINGLEUSER}.cpu.limit"), get(present, f"{SINGLEUSER}.memory.limit")
    if cpu and cores:
        layer = at(f"{SINGLEUSER}.cpu.guarantee", min(cores, DEFAULT_CPU_GUARANTEE))
    if memory and size:
        least = min(spawner.memory_size("session_memory", size), DEFAULT_MEMORY_GUARANTEE)
        layer = merged(layer, at(f"{SINGLEUSER}.memory.guarantee", spawner.memory(least)))
    return values.without(layer, [path for path, _value in values.leaves(layer) if get(present, ".".join(path))])


def shm_volume(present: Json) -> str | None:
    """The name of the volume that is mounted on /dev/shm."""
    mounts = get(present, MOUNTS) or []
    named = mounts.values() if isinstance(mounts, dict) else mounts
    return next((mount.get("name") for mount in named if str(get(mount, "mountPath")).rstrip("/") == SHM_PATH), None)


def _both(left: Json, right: Json) -> Json:
    return {key: distinct([*left.get(key, []), *right.get(key, [])]) for key in left | right}


def _addresses(settings: Settings, present: Json, is_own: bool) -> Json:
    layer = at(HUB_URL, settings.hub_host and _hub_url(settings.hub_host, get(present, HUB_URL) or ""))
    for address, ingress, service in (
        (settings.host, "ingress", "service"),
        (settings.hub_host, "jupyterhub.ingress", "jupyterhub.proxy.service"),
    ):
        # An adopted hub is reached as it was before.
        if address and is_own:
            layer = merged(layer, at(f"{ingress}.enabled", True), at(f"{service}.type", "ClusterIP"))
        if get(merged(present, layer), f"{ingress}.enabled"):
            is_new = address and address.host not in (get(present, f"{ingress}.hosts") or [])
            hosts = [address.host] if address and is_new else None
            layer = merged(
                layer, at(f"{ingress}.hosts", hosts), at(f"{ingress}.ingressClassName", settings.ingress_class)
            )
    return layer


def _hub_url(address: Address, present: str) -> str:
    """A hub that is reached over HTTPS stays so, and one at this host keeps its port and path."""
    url = urlsplit(present)
    if url.hostname == address.host:
        return url._replace(scheme=address.scheme or url.scheme).geturl()
    return f"{address.scheme or url.scheme or 'http'}://{address.host}"


def _registry(settings: Settings, present: Json) -> Json:
    layer = merged(
        at(IMAGE_PREFIX, settings.image_prefix),
        at("registry.url", settings.registry_url),
        at("registry.username", settings.registry_username),
        at("registry.password", settings.registry_password),
    )
    host = _registry_host(settings.image_prefix or "")
    if settings.image_prefix and not settings.registry_url and host != _registry_host(get(present, IMAGE_PREFIX) or ""):
        layer = merged(layer, {"registry": {"url": host and f"https://{host}"}})
    return layer


def _registry_host(prefix: str) -> str | None:
    """None for Docker Hub, which the chart takes by default."""
    first = prefix.partition("/")[0]
    return first if ("." in first or ":" in first or first == "localhost") and first not in _DOCKER_HUB else None
