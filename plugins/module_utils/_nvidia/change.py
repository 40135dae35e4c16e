"""The way from a cluster as it is to the intent: which nodes are touched, and which pods must restart."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from .._domain import node_offers
from .._domain.capacity import GpuNode
from .._domain.config_layout import Arrangement, Layout
from .._domain.objects import Json, created_at, dig, is_ready
from .._domain.pods import Holder
from .._domain.sharing import Sharing
from .._domain.sharing_risks import NodeChange
from .cluster import Operator, observe
from .operands import GFD, PLUGIN, ConfigSource, short_uid


@dataclass
class Change:
    operator: Operator
    nodes: dict[str, Json]
    operands: dict[str, dict[str, Json]]
    now: Layout
    arrangement: Arrangement

    @property
    def layout(self) -> Layout:
        return self.arrangement.layout

    @cached_property
    def source(self) -> ConfigSource:
        """What the operator's pods will be started with."""
        layout = self.layout
        return ConfigSource(self.operator.config_map_name, layout.default_key) if layout.active else ConfigSource()

    @property
    def repoints_policy(self) -> bool:
        return (self.now.active, self.now.default_key) != (self.layout.active, self.layout.default_key)

    @cached_property
    def targets(self) -> dict[str, Sharing]:
        """The sharing that each covered node must come to show."""
        configs = {node: self.layout.config_of(node) for node in self.arrangement.managed}
        return {node: config.sharing for node, config in configs.items() if config.sharing}

    @cached_property
    def restarts(self) -> list[Json]:
        """The pods that would go on with an old config if left alone."""
        return [
            pod
            for node in self.targets
            for app, pod in self.operands.get(node, {}).items()
            if self._needs_restart(node, app, pod)
        ]

    def outcome(self, manifest: Json) -> GpuNode:
        """The node with its target in effect, or as it is if the intent does not cover it."""
        name = manifest["metadata"]["name"]
        if name not in self.targets:
            return observe(manifest, self.layout)
        offer = node_offers.under(manifest, self.targets[name], self.gpus(manifest))
        return GpuNode(manifest, self.arrangement.managed[name], [offer])

    def gpus(self, manifest: Json) -> int:
        """GFD counts only one model on a node with several, so the plugin's count is used where it is current."""
        name = manifest["metadata"]["name"]
        offers = node_offers.observed(self.nodes[name]) if self._both_read_present_config(name) else []
        return max([node_offers.labelled_count(manifest), *(offer.devices for offer in offers)])

    def node_changes(self, holders: list[Holder]) -> list[NodeChange]:
        held: dict[str, list[Holder]] = defaultdict(list)
        for holder in holders:
            held[holder.node].append(holder)
        restarted = {pod["spec"]["nodeName"] for pod in self.restarts}
        changes = []
        for name in held.keys() & self.nodes.keys():
            manifest = self.nodes[name]
            restarts = self.repoints_policy or name in restarted
            offers = observe(manifest, self.now).offers
            if (restarts or self._moves(name)) and offers and not node_offers.is_partitioned(manifest):
                old, new = self.now.config_of(name).sharing or Sharing(), self.layout.config_of(name).sharing
                after = node_offers.under(manifest, new, self.gpus(manifest)) if new else None
                refuses = bool(new and new.refuse_multi_slot_requests and not old.refuse_multi_slot_requests)
                changes.append(NodeChange(name, offers[0], after, held[name], restarts, refuses))
        return sorted(changes, key=lambda change: change.node)

    def _moves(self, node: str) -> bool:
        return self.now.key_of(node) != self.layout.key_of(node)

    def _needs_restart(self, node: str, app: str, pod: Json) -> bool:
        if ConfigSource.of(pod["spec"]) != self.source:
            # The operator gives it a new template, and Kubernetes then replaces it unless told to wait for us.
            return bool(dig(self.operator.policy, "spec", "daemonsets", "updateStrategy") == "OnDelete")
        key = self.layout.key_of(node)
        edited = self.now.config(key).document != self.layout.config(key).document
        # A node that moves to an edited key would reload at once, from a mounted copy that still lags.
        if (edited and (key in self.now.configs or not self._moves(node))) or self._is_owed_restart(pod):
            return True
        return not self._moves(node) and self._predates_hand_edit(pod) and self._shows_other_sharing(node, app)

    def _is_owed_restart(self, pod: Json) -> bool:
        return short_uid(pod) in self._owed_restarts

    @cached_property
    def _owed_restarts(self) -> set[str]:
        return set(self.operator.record.get("stale_pods", []))

    def _predates_hand_edit(self, pod: Json) -> bool:
        return created_at(pod) <= self.operator.hand_edited_at

    def _shows_other_sharing(self, node: str, app: str) -> bool:
        manifest, target = self.nodes[node], self.targets[node]
        if app == GFD:
            return not node_offers.labels_agree(manifest, target)
        # Capacity, since a faulty card lowers only allocatable, and that is nothing for us to restart.
        live = node_offers.amounts(manifest, "allocatable")
        slots = node_offers.amounts(manifest, "capacity").get(target.resource)
        return bool(live) and (target.resource not in live or slots != self.gpus(manifest) * target.sessions_per_gpu)

    def _both_read_present_config(self, node: str) -> bool:
        pods, sharing = self.operands.get(node, {}), self.now.config_of(node).sharing
        if len(pods) < 2 or sharing is None or not node_offers.labels_agree(self.nodes[node], sharing):
            return False
        plugin, gfd = pods[PLUGIN], pods[GFD]
        only_gfd_restarted = created_at(plugin) <= self.operator.hand_edited_at <= created_at(gfd)
        same_source = ConfigSource.of(plugin["spec"]) == ConfigSource.of(gfd["spec"])
        return is_ready(plugin) and same_source and not only_gfd_restarted and not self._is_owed_restart(plugin)
