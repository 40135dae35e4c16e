"""Filters for the tables that end a run. Each is documented in a YAML file of its name."""

from __future__ import annotations

from collections.abc import Callable

from ..module_utils._domain.tables import hub_table, slot_table


class FilterModule:
    def filters(self) -> dict[str, Callable[..., object]]:
        return {"hub_table": hub_table, "slot_table": slot_table}
