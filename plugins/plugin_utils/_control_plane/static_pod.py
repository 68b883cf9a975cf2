"""Waits until a restarted static pod of one master's control plane is up."""

from __future__ import annotations

import json
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ...module_utils._errors import UpkeepError
from ...module_utils._kube.client import ApiError, Client, Ref
from ...module_utils._kube.objects import annotation, dig
from ...module_utils._kube.wait import poll_until
from .startup import StartUp, Verdict, container_status

TIMEOUT_SECONDS = 420  # a kubelet may hold a crash-looping container back for 300
MASTER_RESTART = "/usr/local/bin/master-restart"  # how OpenShift 3 restarts one whose manifest has not changed
LOCK = "kube-controller-manager"
LEADER = "control-plane.alpha.kubernetes.io/leader"


@dataclass(frozen=True)
class StaticPod:
    """A static pod, seen through its mirror in the API."""

    client: Client
    title: str
    name: str
    node: str
    progress: Callable[[str], None]

    @property
    def pod(self) -> Ref:
        return Ref("v1", "Pod", f"{self.name}-{self.node}", "kube-system")

    def check_access(self) -> None:
        """Bad credentials must not pass for a failed start. An API server that is down may be what is being mended."""
        try:
            self.client.get(self.pod)
        except ApiError as error:
            if error.status:
                raise

    def wait(self, start_up: StartUp) -> None:
        started, told = time.monotonic(), 0.0

        def look() -> Verdict:
            nonlocal told
            verdict, waited = self._look(start_up), time.monotonic() - started
            if verdict.state == "waiting" and waited - told >= 15:
                told = waited
                self.progress(f"{self.node}: waiting for the {self.title}; {verdict.detail} ({waited:.0f} s)")
            return verdict

        verdict = poll_until(look, lambda seen: seen.state != "waiting", TIMEOUT_SECONDS, pause=1)
        if verdict.state == "waiting":
            verdict = Verdict("failed", f"after {TIMEOUT_SECONDS} s, {verdict.detail}")
        if verdict.state == "failed":
            raise UpkeepError(f"The {self.title} on {self.node} is not up: {verdict.detail}.", log=self._log())

    def _look(self, start_up: StartUp) -> Verdict:
        try:
            return start_up.look(
                self.client.get(self.pod), self._lock() if start_up.elected else None, time.monotonic()
            )
        except ApiError as error:
            return Verdict("waiting", error.message)

    def _lock(self) -> str | None:
        leases = self.name == LOCK
        kinds = [("coordination.k8s.io/v1", "Lease")] if leases else [("v1", "ConfigMap"), ("v1", "Endpoints")]
        locks: list[Any] = [self.client.get(Ref(*kind, LOCK, "kube-system")) for kind in kinds]
        records = [record for lock in locks if (record := annotation(lock, LEADER) or dig(lock, "spec"))]
        return json.dumps(records) if records else None

    def _log(self) -> list[str]:
        for previous in ("true", None):
            with suppress(ApiError):
                container = container_status(self.client.get(self.pod)).get("name")
                path = f"{self.client.path(self.pod)}/log"
                text = self.client.text(path, container=container, previous=previous, tailLines=8)
                return [line[:400] for line in text.splitlines()]
        return []


def failure(error: UpkeepError, outcome: str, rolled_back: bool) -> UpkeepError:
    """The cause, the state left behind, and the evidence."""
    log = "".join(f"\n  {line}" for line in error.fields.get("log", ()))
    message = f"{error.message}\n{outcome}" + (f"\nIts last log lines:{log}" if log else "")
    return UpkeepError(message, changed=True, rolled_back=rolled_back)
