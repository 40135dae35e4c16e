"""Sees a machine through the reboot that the microk8s_machine module starts, which the module cannot outlive."""

from __future__ import annotations

import base64
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ansible.errors import AnsibleConnectionFailure
from ansible.plugins.action import ActionBase

from ..module_utils._clients.machine import BOOT_ID
from ..module_utils._waiting import Waiting

# Just after a boot, snapd and the driver may still be starting.
SETTLING_TIME = 60
Result = dict[str, Any]


class ActionModule(ActionBase):
    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> Result:
        result: Result = super().run(tmp, task_vars)
        result |= self._run_module(None, self._task.args, task_vars)
        if result.get("rebooting") and not self._task.check_mode:
            result |= self._after_reboot(result["boot_id"], task_vars) | {
                key: result[key] for key in ("changed", "steps", "diff") if key in result
            }
        return result

    def _after_reboot(self, old_boot_id: str, task_vars: dict[str, Any] | None) -> Result:
        arguments = self._task.args
        timeout = Waiting.from_options({"wait": True, "wait_timeout": arguments.get("wait_timeout") or None}).timeout
        source = {"src": str(arguments.get("system_root") or "/").rstrip("/") + BOOT_ID}

        def new_boot() -> Result:
            if self._connection.transport != "local":
                self._connection.reset()
            boot_id = base64.b64decode(self._run_module("ansible.builtin.slurp", source, task_vars).get("content", ""))
            return {"failed": boot_id.decode().strip() in ("", old_boot_id)}

        if _retried(new_boot, timeout)["failed"]:
            return {
                "failed": True,
                "msg": f"The machine did not come back within {timeout} s of its reboot. Look at its console.",
            }
        # Without `restart`, the module cannot reboot the machine again.
        return _retried(
            lambda: self._run_module(None, arguments | {"restart": False}, task_vars), min(timeout, SETTLING_TIME)
        )

    def _run_module(self, name: str | None, arguments: dict[str, Any], task_vars: dict[str, Any] | None) -> Result:
        try:
            return dict(self._execute_module(module_name=name, module_args=dict(arguments), task_vars=task_vars))
        finally:
            # The folder does not outlive a reboot everywhere.
            with suppress(AnsibleConnectionFailure):
                self._remove_tmp_path(self._connection._shell.tmpdir)
            self._connection._shell.tmpdir = None


def _retried(attempt: Callable[[], Result], timeout: float) -> Result:
    deadline = time.monotonic() + timeout
    while True:
        try:
            result = attempt()
        except AnsibleConnectionFailure as error:
            result = {"failed": True, "msg": str(error)}
        if not result.get("failed") or time.monotonic() > deadline:
            return result
        time.sleep(1)
