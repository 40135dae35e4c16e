"""Our default values, and those of the settings that each stand for one value."""

from __future__ import annotations

from .. import values
from ..objects import Json
from ..typed import MIB
from ..values import at, get, merged
from . import login, repositories, spawner
from .settings import Settings
from .spawner import SINGLEUSER

FAILURE_LIMIT = "jupyterhub.hub.consecutiveFailureLimit"
VOLUMES = f"{SINGLEUSER}.storage.extraVolumes"
MOUNTS = f"{SINGLEUSER}.storage.extraVolumeMounts"
MAX_AGE = "jupyterhub.cull.maxAge"
IDLE_TIMEOUT = "jupyterhub.cull.timeout"
BUILD_IMAGE = "config.KubernetesBuildExecutor.build_image"

SHM_NAME, SHM_PATH = "shm", "/dev/shm"
DEFAULT_SHM = 1024 * MIB
DEFAULT_MAX_AGE = 4 * 3600
DEFAULT_CPU_GUARANTEE = 0.1
DEFAULT_MEMORY_GUARANTEE = 256 * MIB
DEFAULT_BUILD_IMAGE = "quay.io/jupyterhub/repo2docker:2026.04.0"


def defaults(is_own: bool) -> Json:
    # By default five launches in a row that find no slot make JupyterHub exit.
    for_every_hub = at(FAILURE_LIMIT, 0)
    if not is_own:
        return for_every_hub
    return merged(
        for_every_hub,
        at("config.BinderHub", {"use_registry": True, "hub_url_local": "http://proxy-public"}),
        # The chart's default needs a Docker daemon on the node.
        at("imageBuilderType", "dind"),
        at(BUILD_IMAGE, DEFAULT_BUILD_IMAGE),
        at(SINGLEUSER, {"uid": 1000, "allowPrivilegeEscalation": False}),
        at("jupyterhub.cull.enabled", True),
        at(MAX_AGE, DEFAULT_MAX_AGE),
    )


def single_settings(settings: Settings, present: Json) -> Json:
    """These are not remembered: they simply stay in the values. `present` holds what they go on top of."""
    memory = {"limit": settings.session_memory, "guarantee": settings.session_memory_guarantee}
    return merged(
        at("registry.username", settings.registry_username),
        at("registry.password", settings.registry_password),
        login.secret_layer(settings),
        at("imageBuilderType", settings.builder),
        at(BUILD_IMAGE, settings.builder_image),
        at(f"{SINGLEUSER}.cpu.limit", settings.session_cpu),
        at(f"{SINGLEUSER}.cpu.guarantee", settings.session_cpu_guarantee),
        *(at(f"{SINGLEUSER}.memory.{bound}", size and spawner.memory(size)) for bound, size in memory.items()),
        shared_memory(settings.session_shm, shm_volume(present) or SHM_NAME) if settings.session_shm else {},
        at(MAX_AGE, settings.cull_max_age),
        at(IDLE_TIMEOUT, settings.cull_timeout),
        at("jupyterhub.cull.enabled", True if settings.cull_max_age or settings.cull_timeout else None),
    )


def restrictions(settings: Settings) -> Json:
    return merged(
        at("config", repositories.allow_list(settings.allowed_repositories or []) or None),
        at("config.BinderHub.per_repo_quota", settings.per_repo_quota),
        at(f"{SINGLEUSER}.networkPolicy.egress", settings.session_egress),
    )


def shared_memory(size: int, name: str = SHM_NAME) -> Json:
    volume = {"name": name, "emptyDir": {"medium": "Memory", "sizeLimit": f"{size // MIB}Mi"}}
    return merged(at(VOLUMES, [volume]), at(MOUNTS, [{"name": name, "mountPath": SHM_PATH}]))


def takes_default_shm(tree: Json) -> bool:
    """Not where the user mounts a volume of their own there, or has emptied either list."""
    return all(get(tree, path, True) for path in (VOLUMES, MOUNTS)) and shm_volume(tree) in (None, SHM_NAME)


def shm_volume(present: Json) -> str | None:
    """The name of the volume that is mounted on /dev/shm."""
    mounts = get(present, MOUNTS) or []
    named = mounts.values() if isinstance(mounts, dict) else mounts
    return next((mount.get("name") for mount in named if str(get(mount, "mountPath")).rstrip("/") == SHM_PATH), None)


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
