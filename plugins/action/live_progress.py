"""Runs a module as usual, and shows what it says of its progress meanwhile."""

from __future__ import annotations

import tempfile
import threading
from typing import IO, Any

from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ..module_utils._progress import PROGRESS_FILE


class ActionModule(ActionBase):
    _supports_async = True

    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        result: dict[str, Any] = super().run(tmp, task_vars)
        variables, is_async = task_vars or {}, bool(self._task.async_val)
        arguments = self.arguments(variables)
        finished = threading.Event()
        with tempfile.NamedTemporaryFile("r", encoding="utf-8", errors="replace") as progress:
            environment = self._task.environment or []
            self._task.environment = [
                *(environment if isinstance(environment, list) else [environment]),
                {PROGRESS_FILE: progress.name},
            ]
            follower = threading.Thread(
                target=self._follow, args=(progress, finished, variables.get("inventory_hostname"))
            )
            follower.start()
            try:
                result |= self._execute_module(module_args=arguments, task_vars=variables, wrap_async=is_async)
            finally:
                finished.set()
                follower.join()
                self._task.environment = environment
        if not is_async:
            self._remove_tmp_path(self._connection._shell.tmpdir)
        return result

    def arguments(self, task_vars: dict[str, Any]) -> dict[str, Any]:
        return dict(self._task.args)

    def _follow(self, progress: IO[str], finished: threading.Event, host: object) -> None:
        is_last = False
        while not is_last:
            is_last = finished.wait(0.2)
            for line in progress.read().splitlines():
                if not self._task.no_log:
                    Display().display(f"[{host}] {line}")
