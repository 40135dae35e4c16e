"""Refuses variables that nearly match one of a role's."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ansible.errors import AnsibleActionFail
from ansible.plugins.action import ActionBase

from ..module_utils._domain.variables import near_misses

ROLES = Path(__file__).parents[2] / "roles"
SHARED_PREFIX = "gpu_commons_"
SHARED_VARIABLES = [f"{SHARED_PREFIX}{name}" for name in ("kubeconfig", "context", "allow_disruption", "python")]


class ActionModule(ActionBase):
    _requires_connection = False

    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        result: dict[str, Any] = super().run(tmp, task_vars)
        roles = sorted(path.name for path in ROLES.iterdir())
        role = self.validate_argument_spec({"role": {"type": "str", "required": True, "choices": roles}})[1]["role"]
        own = [*self._variables_of(role), *SHARED_VARIABLES]
        # Another role's variable is never a misspelling of this one's.
        others = tuple(f"{name}_" for name in roles if name != role and not f"{role}_".startswith(f"{name}_"))
        defined = [name for name in task_vars or {} if not name.startswith(others)]
        if misses := near_misses(defined, own, [f"{role}_", SHARED_PREFIX]):
            raise AnsibleActionFail(
                " ".join(
                    f"{name} is not a variable of the {role} role. Did you mean {meant}?"
                    for name, meant in misses.items()
                )
            )
        return result | {"changed": False}

    def _variables_of(self, role: str) -> list[str]:
        specs = self._loader.load_from_file(str(ROLES / role / "meta" / "argument_specs.yml"))["argument_specs"]
        return [name for entry_point in specs.values() for name in entry_point["options"]]
