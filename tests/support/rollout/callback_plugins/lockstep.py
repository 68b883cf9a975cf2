"""Holds the play before each step until the test has written it, and hands the step's results back."""

import json
import os
import sys

from ansible.module_utils.common.json import AnsibleJSONEncoder
from ansible.plugins.callback import CallbackBase


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "lockstep"
    CALLBACK_NEEDS_ENABLED = False

    def __init__(self):
        super().__init__()
        self._channel = int(os.environ["LOCKSTEP_FD"])
        self._results = {}

    def v2_playbook_on_task_start(self, task, is_conditional):
        if task.name != "Next step":
            return
        sys.stdout.flush()
        with open(self._channel, "w", closefd=False) as channel:
            print(json.dumps(self._results, cls=AnsibleJSONEncoder), file=channel)
        self._results = {}
        if not os.read(self._channel, 1):
            os._exit(0)

    def v2_runner_on_ok(self, result):
        self._results[result._host.name] = {**result._result, "failed": False}

    def v2_runner_on_failed(self, result, ignore_errors=False):
        self._results[result._host.name] = {**result._result, "failed": True}
