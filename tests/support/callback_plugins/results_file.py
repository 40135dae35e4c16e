"""Writes each task's result as a line of JSON, with the length that the audit log had by then."""

import json
import os

from ansible.plugins.callback import CallbackBase


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "results_file"

    def v2_runner_on_ok(self, result):
        self._write(result, failed=False)

    def v2_runner_on_failed(self, result, ignore_errors=False):
        self._write(result, failed=True)

    def _write(self, result, failed):
        # ansible-core 2.19 made these public, and turned warnings into objects.
        if hasattr(result, "task"):
            task, data, warnings = result.task, result.result, [warning.event.msg for warning in result.warnings]
        else:
            task, data, warnings = result._task, result._result, result._result.get("warnings", [])
        audit_log = os.environ["TEST_AUDIT_LOG"]
        line = {
            "name": task.name,
            "failed": failed,
            "data": dict(data),
            "warnings": warnings,
            "audit_length": os.path.getsize(audit_log) if os.path.exists(audit_log) else 0,
        }
        with open(os.environ["TEST_RESULTS"], "a") as results:
            results.write(json.dumps(line, default=str) + "\n")
