"""What the modules share when they run on a host."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ._errors import UpkeepError
from ._rollout.output.redaction import invocation


def finish(module: AnsibleModule, work: Callable[[], dict[str, Any]]) -> None:
    """Ends the module with the result of `work`, and with no manifest or kubeconfig in it."""
    try:
        result = work()
    except UpkeepError as error:
        module.fail_json(msg=error.message, invocation=invocation(module.params), **error.fields)
    module.exit_json(invocation=invocation(module.params), **result)
