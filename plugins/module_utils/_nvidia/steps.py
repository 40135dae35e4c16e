"""The writes of nvidia_sharing, in an order in which no label or default ever names a missing key."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from .._clients.kubernetes import CONFIG_MAPS, DAEMON_SETS, NODES, PODS, Kubernetes, NotFoundError, Resource
from .._domain.objects import Json, dig, labels_of, name_of
from .._domain.sharing import CONFIG_LABEL
from .._errors import GpuCommonsError
from .._marks import ANNOTATION_PREFIX, OWNER_LABELS, write_record
from .._reconcile import Step
from .._waiting import Waiting
from .change import Change
from .cluster import POLICIES, RECORD, Operator, read_nodes, require_operator
from .operands import ConfigSource, short_uid


class Writer:
    def __init__(self, kube: Kubernetes, change: Change, waiting: Waiting) -> None:
        self._kube, self._change, self._waiting = kube, change, waiting
        self._operator = change.operator
        self._config_maps = CONFIG_MAPS.within(self._operator.namespace)
        self._pods = PODS.within(self._operator.namespace)
        self._title = f"ConfigMap {self._operator.namespace}/{self._operator.config_map_name}"
        # What the steps handed out so far will need.
        self.permissions: list[tuple[str, Resource, str | None]] = []

    def stages(self) -> list[list[Step]]:
        now, labels = self._change.now.labels, self._change.layout.labels
        return [
            list(self._write_keys()),
            [self._label(node, key) for node, key in labels.items() if now.get(node) != key],
            list(self._point_policy()),
            [self._label(node, None) for node in now if node not in labels],
            [self._restart(pod) for pod in self._change.restarts],
        ]

    def tidying(self) -> list[Step]:
        unused = self._change.layout.unused_own_keys()
        if not unused:
            return []
        self._need_config_map()
        before = _show({key: self._operator.texts[key] for key in unused})
        return [Step(f"{self._title}: remove {', '.join(unused)}", before, "", partial(self._remove_keys, unused))]

    def removal(self) -> list[Step]:
        """Our own ConfigMap goes whole once the policy no longer names it."""
        config_map = self._operator.config_map
        if self._change.layout.active or config_map is None or not self._operator.owns_config_map:
            return self.tidying()
        self.permissions.append(("delete", self._config_maps, self._operator.config_map_name))
        return [
            Step(
                self._title, _show(self._operator.texts), "", partial(self._kube.delete, self._config_maps, config_map)
            )
        ]

    def _write_keys(self) -> Iterator[Step]:
        import yaml

        now, layout = self._change.now, self._change.layout
        written = {
            key: yaml.safe_dump(config.document, sort_keys=False)
            for key, config in layout.configs.items()
            if key not in now.configs or config.document != now.configs[key].document
        }
        if not written:
            return
        self._need_config_map()
        # Stored with the edit itself, so that a run killed before the restarts leaves word of them to the next.
        stale_pods = sorted(map(short_uid, self._change.restarts))
        record = write_record({"keys": layout.own_keys, "origins": layout.origins, "stale_pods": stale_pods})
        before = _show({key: text for key, text in self._operator.texts.items() if key in written})
        yield Step(self._title, before, _show(written), partial(self._store, self._operator, written, record))

    def _need_config_map(self) -> None:
        if dig(self._operator.config_map, "immutable"):
            raise GpuCommonsError(f"{self._title} is immutable.", "Re-create it without `immutable: true`.")
        if self._operator.config_map is None:
            self.permissions.append(("create", self._config_maps, None))
        else:
            self.permissions.append(("patch", self._config_maps, self._operator.config_map_name))

    def _store(self, operator: Operator, data: Json, record: str | None) -> None:
        metadata: Json = {"annotations": {RECORD: record}}
        if operator.config_map is None:
            metadata |= {"name": operator.config_map_name, "labels": OWNER_LABELS}
            self._kube.create(self._config_maps, {"metadata": metadata, "data": data})
        else:
            metadata["resourceVersion"] = operator.config_map["metadata"]["resourceVersion"]
            self._kube.patch(self._config_maps, operator.config_map_name, {"metadata": metadata, "data": data})

    def _remove_keys(self, candidates: list[str]) -> None:
        # Minutes may have passed since the plan, and someone may have labelled a node meanwhile.
        operator = require_operator(self._kube)
        layout = operator.layout(read_nodes(self._kube))
        unused = [key for key in layout.unused_own_keys() if key in candidates]
        if unused:
            kept = {key: pool for key, pool in layout.own_keys.items() if key not in unused}
            origins = {key: origin for key, origin in layout.origins.items() if key in kept}
            record = write_record(operator.record | {"keys": kept, "origins": origins}) if kept else None
            self._store(operator, dict.fromkeys(unused), record)

    def _point_policy(self) -> Iterator[Step]:
        if not self._change.repoints_policy:
            return
        name, source = name_of(self._operator.policy), self._change.source
        present = dig(self._operator.policy, "spec", "devicePlugin", "config") or {}
        config = {"name": source.config_map, "default": source.default_key}
        self.permissions.append(("patch", POLICIES, name))
        yield Step(
            f"ClusterPolicy {name}",
            "\n".join(f"devicePlugin.config.{key}: {present[key]}" for key in config if present.get(key)),
            "\n".join(f"devicePlugin.config.{key}: {value}" for key, value in config.items() if value),
            partial(
                self._kube.patch,
                POLICIES,
                name,
                {"spec": {"devicePlugin": {"config": config if source.config_map else None}}},
            ),
        )

    def _label(self, node: str, key: str | None) -> Step:
        change = self._change
        lagging = key is not None and key not in change.now.configs and not change.repoints_policy
        pods = list(change.operands.get(node, {}).values()) if lagging else []
        self.permissions += [("patch", NODES, None), *(("patch", self._pods, None) for _pod in pods)]

        def apply() -> None:
            # A mounted ConfigMap lags by a minute or so, and config-manager crashes until the new key shows.
            # Any change to a pod makes the kubelet refresh its mounts at once, with no restart.
            for pod in pods:
                annotations = {f"{ANNOTATION_PREFIX}/config-key": key}
                with suppress(NotFoundError):
                    self._kube.patch(self._pods, name_of(pod), {"metadata": {"annotations": annotations}})
            self._kube.patch(NODES, node, {"metadata": {"labels": {CONFIG_LABEL: key}}})

        before, after = (f"{CONFIG_LABEL}: {value}" if value else "" for value in (change.now.labels.get(node), key))
        return Step(f"Node {node}", before, after, apply)

    def _restart(self, pod: Json) -> Step:
        """Deleting the pod, unlike a rollout, leaves other pools alone and works under any update strategy."""
        app = labels_of(pod)["app"]
        daemon_sets = DAEMON_SETS.within(self._operator.namespace)
        awaits_template = ConfigSource.of(pod["spec"]) != self._change.source
        self.permissions += [("delete", self._pods, None), *([("get", daemon_sets, None)] if awaits_template else [])]

        def old_template() -> list[str]:
            template = dig(self._kube.get(daemon_sets, app), "spec", "template", "spec")
            return [] if template and ConfigSource.of(template) == self._change.source else [f"{app} is not updated"]

        def apply() -> None:
            if awaits_template:
                self._waiting.until(old_template, "the operator to take up the ClusterPolicy", "Read its pod's log.")
            self._kube.delete(self._pods, pod)

        return Step(f"Restart {app} on {pod['spec']['nodeName']}", "has an old config", "has the present config", apply)


def _show(texts: dict[str, str]) -> str:
    return "".join(f"{key}: |\n" + "".join(f"  {line}\n" for line in text.splitlines()) for key, text in texts.items())
