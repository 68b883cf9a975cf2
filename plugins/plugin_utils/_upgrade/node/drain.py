"""Drains a node, and says why it could not."""

from __future__ import annotations

import time
from collections.abc import Iterable, Sequence

from ansible.errors import AnsibleConnectionFailure
from ansible.plugins.action import ActionBase

from ....module_utils._errors import UpkeepError
from ....module_utils._kube.client import Client
from ....module_utils._kube.objects import Json, dig, selects
from ....module_utils._kube.wait import poll_until
from ..._host.shell import Outcome, run, shell_command
from ..._platforms.detect import PLATFORMS
from ..cluster import RESTART_SECONDS, list_budgets, patiently, pods_on
from ..pods import NAMES_SHOWN, must_be_evicted, name_of


def drain_command(platform: str, node: str, seconds: float) -> list[str]:
    # To both clients a time-out of 0 means for ever.
    timeout = f"--timeout={max(1, round(seconds))}s"
    return [*PLATFORMS[platform].drain_client, "--force", "--ignore-daemonsets", timeout, node]


def drain(action: ActionBase, client: Client, platform: str, node: str, timeout: int) -> None:
    """With the client of the host that the action is connected to."""
    started = time.monotonic()
    outcome = _run_client(action, platform, node, started + timeout)
    if outcome.status:
        causes = patiently(lambda: obstacles(pods_on(client, node), list_budgets(client)))
        raise UpkeepError(
            f"{node} could not be drained in {time.monotonic() - started:.0f} s: "
            f"{'; '.join(causes) or 'the client failed'}.\n{outcome.tail(3)}\n"
            "Nothing else was done to the node. Mend that, or raise openshift_upgrade_nodes_drain_timeout."
        )


def _run_client(action: ActionBase, platform: str, node: str, deadline: float) -> Outcome:
    """The client gives up when the API server restarts, as it does after a master's kubelet changes."""

    def attempt() -> Outcome:
        try:
            return run(action, shell_command('exec "$@"', drain_command(platform, node, deadline - time.monotonic())))
        except AnsibleConnectionFailure as error:
            # Left to Ansible, the node would count as unreachable, and keep our cordon.
            return Outcome(255, "", str(error))

    first = attempt()
    patience = min(deadline - time.monotonic(), RESTART_SECONDS) - 1
    if not first.status or patience <= 0:
        return first
    return poll_until(attempt, lambda outcome: not outcome.status, patience, pause=1)


def obstacles(pods: Iterable[Json], budgets: Sequence[Json]) -> list[str]:
    """Why each pod is still on the node."""
    causes = [f"pod {name_of(pod)} {_cause(pod, budgets)}" for pod in pods if must_be_evicted(pod)]
    more = [f"{len(causes) - NAMES_SHOWN} more pods remain"] if len(causes) > NAMES_SHOWN else []
    return causes[:NAMES_SHOWN] + more


def _cause(pod: Json, budgets: Sequence[Json]) -> str:
    metadata = pod["metadata"]
    if metadata.get("deletionTimestamp"):
        finalizers = ", ".join(metadata.get("finalizers") or ())
        return f"waits for the finalizer {finalizers}" if finalizers else "is still terminating"
    covering = [
        budget
        for budget in budgets
        if budget["metadata"]["namespace"] == metadata["namespace"]
        and selects(budget["spec"]["selector"], metadata.get("labels") or {})
    ]
    if len(covering) > 1:
        return f"has several PodDisruptionBudgets ({', '.join(map(name_of, covering))}), which forbids eviction"
    if not covering:
        return "was not evicted"
    healthy, needed = (dig(covering[0], "status", key) or 0 for key in ("currentHealthy", "desiredHealthy"))
    return f"is held by PodDisruptionBudget {name_of(covering[0])} ({healthy} healthy, {needed} needed)"
