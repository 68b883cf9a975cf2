"""Whether another batch fits before `upkeep_stop_at`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from ....module_utils._kube.objects import Json, dig, epoch
from ....module_utils._kube.status import condition
from ....module_utils._maintenance.pods import is_serving, must_be_evicted
from ....module_utils._maintenance.workloads.model import keeps_running, owner_of


class Start(NamedTuple):
    time: float
    work: str  # batches of the same work are expected to take alike, but for their pods
    startup: float = 0  # of its slowest pod


def expected_seconds(starts: Sequence[Start]) -> float:
    """For the last of these: the longest earlier batch of its work, or else of any, with its own pods' startup."""
    lengths = [(start.work, following.time - start.time - start.startup) for start, following in pairwise(starts)]
    alike = [seconds for work, seconds in lengths if work == starts[-1].work]
    return max([0, *(alike or (seconds for _, seconds in lengths))]) + starts[-1].startup


def startup_seconds(pods: Iterable[Json], longest: float) -> float:
    """How long the slowest pod that is waited for took to get ready. Past `longest`, it has been unready since."""
    moved = (pod for pod in pods if must_be_evicted(pod) and keeps_running(pod) and owner_of(pod) and is_serving(pod))
    return max((_startup(pod, longest) for pod in moved), default=0)


def _startup(pod: Json, longest: float) -> float:
    took = epoch(condition(pod, "Ready").get("lastTransitionTime")) - epoch(dig(pod, "status", "startTime"))
    probes = ("startupProbe", "readinessProbe")
    delays = [dig(each, probe, "initialDelaySeconds") or 0 for each in pod["spec"]["containers"] for probe in probes]
    return max([took if took <= longest else 0, *delays])
