"""Records each task's result as a line of JSON, for support.playbook."""

import json
import os

from ansible.plugins.callback import CallbackBase


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "results"

    def _record(self, result, **outcome):
        row = {"changed": False, "failed": False, **result._result, **outcome}
        row.update(task=result._task.get_name(), host=result._host.get_name())
        with open(os.environ["UPKEEP_TEST_RESULTS"], "a") as results:
            results.write(json.dumps(row, default=str) + "\n")

    def v2_runner_on_ok(self, result):
        self._record(result)

    def v2_runner_on_failed(self, result, ignore_errors=False):
        self._record(result, failed=True)

    def v2_runner_on_unreachable(self, result):
        self._record(result, failed=True)

    def v2_runner_on_skipped(self, result):
        self._record(result, skipped=True)
