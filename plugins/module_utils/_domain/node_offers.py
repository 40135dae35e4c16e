"""What an NVIDIA node offers, read from its allocatable resources and from GPU Feature Discovery's (GFD) labels."""

from __future__ import annotations

from dataclasses import replace

from .capacity import Offer
from .objects import Json, dig, labels_of, quantity
from .pods import is_gpu_resource
from .sharing import GPU, MPS, NONE, PRODUCT_LABEL, REPLICAS_LABEL, SHARED_SUFFIX, STRATEGY_LABEL, TIME_SLICING, Sharing

GRAPHICS = ("vulkan", "opengl")


def has_gpus(node: Json) -> bool:
    """Whether the device plugin serves the node, or is meant to."""
    labels = labels_of(node)
    switched_off = "false" in (labels.get(f"{GPU}.deploy.device-plugin"), labels.get(f"{GPU}.deploy.operands"))
    for_virtual_machines = labels.get(f"{GPU}.workload.config", "").startswith("vm-")
    present = labels.get(f"{GPU}.present", "true" if f"{GPU}.count" in labels else "false") == "true"
    return bool(amounts(node, "allocatable")) or (present and not switched_off and not for_virtual_machines)


def with_gpus(nodes: dict[str, Json]) -> dict[str, Json]:
    return {name: node for name, node in nodes.items() if has_gpus(node)}


def is_partitioned(node: Json) -> bool:
    labels = labels_of(node)
    return "-MIG-" in labels.get(PRODUCT_LABEL, "") or any(stem != GPU for stem in _stems(node))


def amounts(node: Json, field: str) -> dict[str, int]:
    """A resource that is gone stays on the node as zero, so zero counts as absent."""
    listed = dig(node, "status", field) or {}
    return {name: count for name in listed if is_gpu_resource(name) and (count := int(quantity(listed[name])))}


def labelled_count(node: Json) -> int:
    return _number(labels_of(node).get(f"{GPU}.count"))


def labels_agree(node: Json, sharing: Sharing) -> bool:
    labels = labels_of(node)
    return (
        _number(labels.get(REPLICAS_LABEL)) == sharing.sessions_per_gpu
        # Plugins before 0.15 write no strategy label.
        and labels.get(STRATEGY_LABEL, sharing.strategy) == sharing.strategy
        and labels.get(PRODUCT_LABEL, "").endswith(SHARED_SUFFIX) == (sharing.strategy != NONE and not sharing.rename)
    )


def observed(node: Json, configured: Sharing | None = None) -> list[Offer]:
    """`configured` settles the count of sessions per GPU where GFD's labels are stale."""
    offers = (_observed(node, stem, configured if stem == GPU else None) for stem in _stems(node))
    return [offer for offer in offers if offer.devices]


def under(node: Json, sharing: Sharing, gpus: int) -> Offer:
    """What the node's whole GPUs offer once `sharing` is in effect."""
    return replace(
        _observed(node, GPU, None),
        resource=sharing.resource,
        strategy=sharing.strategy,
        devices=gpus,
        sessions_per_device=sharing.sessions_per_gpu,
        allocatable=min(amounts(node, "allocatable").get(sharing.resource, 0), gpus * sharing.sessions_per_gpu),
    )


def _stems(node: Json) -> list[str]:
    """Resource names as GFD's labels have them: without `.shared`."""
    live = [name.removesuffix(".shared") for name in amounts(node, "allocatable")]
    labelled = [key.removesuffix(".count") for key in labels_of(node) if key.endswith(".count")]
    return sorted({stem for stem in (*live, *labelled) if is_gpu_resource(stem)})


def _observed(node: Json, stem: str, configured: Sharing | None) -> Offer:
    labels, allocatable = labels_of(node), amounts(node, "allocatable")
    product = labels.get(f"{stem}.product", "")
    devices = _number(labels.get(f"{stem}.count"))
    replicas = _number(labels.get(f"{stem}.replicas", "1"))
    strategy = labels.get(f"{stem}.sharing-strategy")

    resource = next((name for name in (f"{stem}.shared", stem) if name in allocatable), None)
    if resource is None:
        # The plugin is down. Under the mixed MIG strategy, 0 replicas means that no whole GPU is left.
        resource = f"{stem}.shared" if replicas > 1 and not product.endswith(SHARED_SUFFIX) else stem
        devices = devices if replicas else 0
    else:
        slots = amounts(node, "capacity").get(resource, allocatable[resource])
        if configured and slots == devices * configured.sessions_per_gpu != devices * replicas:
            replicas, strategy = configured.sessions_per_gpu, configured.strategy
        elif not replicas or slots % replicas:
            replicas = slots // devices if devices and slots % devices == 0 else 1
        devices = slots // replicas

    is_mig = stem != GPU or "-MIG-" in product
    return Offer(
        resource=resource,
        strategy="mig" if is_mig else NONE if replicas <= 1 else MPS if strategy == MPS else TIME_SLICING,
        devices=devices,
        sessions_per_device=max(replicas, 1),
        allocatable=allocatable.get(resource, 0),
        model=product.removesuffix(SHARED_SUFFIX).partition("-MIG-")[0] or None,
        device_memory_mib=_number(labels.get(f"{stem}.memory")) or None,
        graphics=GRAPHICS if not is_mig or "gfx" in stem + product else (),
    )


def _number(label: str | None) -> int:
    return int(label) if label and label.isdecimal() else 0
