"""Drains a node with the client of the host that the task is delegated to."""

from __future__ import annotations

import time
from typing import Any, ClassVar

from ansible.errors import AnsibleConnectionFailure

from ..module_utils._errors import UpkeepError
from ..plugin_utils._actions.base import ClusterAction
from ..plugin_utils._host.shell import Outcome, run, shell_command
from ..plugin_utils._upgrade.cluster import RESTART_SECONDS, list_budgets, patiently, pods_on
from ..plugin_utils._upgrade.node.drain import CLIENTS, drain_command, obstacles


class ActionModule(ClusterAction):
    _requires_connection = True
    argument_spec: ClassVar[dict[str, Any]] = {
        "node": {"type": "str", "required": True},
        "platform": {"type": "str", "choices": list(CLIENTS), "required": True},
        "timeout": {"type": "int", "required": True},
    }

    def execute(self, params: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        if self._task.check_mode:
            return {"changed": True}
        node, started = params["node"], time.monotonic()
        outcome = self._drain(started + params["timeout"])
        if outcome.status:
            causes = patiently(lambda: obstacles(pods_on(self.client, node), list_budgets(self.client)))
            raise UpkeepError(
                f"{node} could not be drained in {time.monotonic() - started:.0f} s: "
                f"{'; '.join(causes) or 'the client failed'}.\n{outcome.tail(3)}\n"
                "The node was not upgraded. Mend that, or raise openshift_upgrade_nodes_drain_timeout, and run again."
            )
        return {"changed": True}

    def _drain(self, deadline: float) -> Outcome:
        """The client gives up when the API server restarts, as it does after a master's kubelet changes."""
        give_up = deadline
        while True:
            command = drain_command(self.params["platform"], self.params["node"], deadline - time.monotonic())
            try:
                outcome = run(self, shell_command('exec "$@"', command))
            except AnsibleConnectionFailure as error:
                # Left to Ansible, the node would count as unreachable, and keep our cordon.
                outcome = Outcome(255, "", str(error))
            give_up = min(give_up, time.monotonic() + RESTART_SECONDS)
            if not outcome.status or time.monotonic() + 1 >= give_up:
                return outcome
            time.sleep(1)
