"""The reads that every step of node maintenance needs."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from .._kube.client import ApiError, Client
from .._kube.objects import Json, dig
from .._kube.wait import poll_until

Result = TypeVar("Result")
RESTART_SECONDS = 120  # for an API server or an etcd to come back


def list_budgets(client: Client) -> list[Json]:
    api_version = "policy/v1" if client.serves("policy/v1", "PodDisruptionBudget") else "policy/v1beta1"
    budgets = client.list(api_version, "PodDisruptionBudget")
    # No selector selects nothing, and so did an empty one before policy/v1.
    nothing: tuple[object, ...] = (None,) if api_version == "policy/v1" else (None, {})
    return [budget for budget in budgets if dig(budget, "spec", "selector") not in nothing]


def pods_on(client: Client, node: str) -> list[Json]:
    return client.list("v1", "Pod", field_selector=f"spec.nodeName={node}")


def patiently(call: Callable[[], Result], seconds: float = RESTART_SECONDS) -> Result:
    """Try again through conflicts and restarts. A server that is starting also denies what it will allow."""

    def attempt() -> Result | ApiError:
        try:
            return call()
        except ApiError as error:
            if error.status in (400, 404, 422):
                raise
            return error

    outcome = poll_until(attempt, lambda seen: not isinstance(seen, ApiError), seconds)
    if isinstance(outcome, ApiError):
        raise outcome
    return outcome
