"""Runs a Job or a bare Pod to its end, for a hook."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from ...._kube.lists import Source
from ...._kube.objects import Json, Ref, dig
from ...._kube.status import holds
from ...._kube.watch import Watch
from ...._pods import diagnosis
from ...._pods.pod import Pod
from ...context import Context
from ..common import logs
from ..common.errors import RolloutError
from ..fingerprint import uses
from . import container_output
from .job import Job
from .progress import Progress
from .snapshot import Snapshot
from .watcher import ReplicatedWatcher


def has_failed(live: Json) -> bool:
    return Job().has_given_up(live) or holds(live, "FailureTarget") or dig(live, "status", "phase") == "Failed"


def run(context: Context, watcher: ReplicatedWatcher, ref: Ref, write: Callable[[], Json]) -> None:
    if ref.kind != Job.kind:
        _run_pod(context, write())
        return
    watcher.open(ref)
    watcher.expect(write(), Progress(context.options.pace, ()))
    try:
        watcher.wait(ref)
    finally:
        watcher.forget(ref)


def _run_pod(context: Context, written: Json) -> None:
    ref, pace, history = Ref.of(written), context.options.pace, diagnosis.History()
    with Watch(context.client) as watch:
        pod: Pod | None = next(iter(watch.follow(Source.of(ref)._replace(keep=Pod.of))), None)
        deadline = watch.clock.now + pace.wait_timeout
        while pod and pod.finished != "Succeeded":
            context.guard()
            history.see(pod, watch.clock.now)
            is_hopeless = diagnosis.verdict(pod._replace(crash=None), history, watch.clock.now, pace.max_pod_failures)
            if pod.finished or is_hopeless:
                raise _failure(context, written, pod, "")
            if watch.clock.now >= deadline:
                raise _failure(
                    context, written, pod, f"has not finished in {pace.wait_timeout:g} s (wait_timeout), and "
                )
            for _, changed, gone in watch.changes():
                pod = None if gone and not changed.finished else changed
    if pod is None:
        raise RolloutError("someone else deleted it before it had finished")


def _failure(context: Context, written: Json, pod: Pod, lead: str) -> RolloutError:
    """As the pod of a Job, for what may be shown of it."""
    ref, job = Ref.of(written), {**written, "spec": {"template": {"spec": written["spec"]}}}
    snapshot = Snapshot(Job(), job, [pod], inputs=context.reader.inputs(use.ref for use in uses(job)))
    if pod.crash or not pod.symptom:
        context.outcomes[ref].log = logs.last_lines(context, job, pod, partial(container_output.shown, snapshot))
    state = diagnosis.describe(container_output.fit_to_show(snapshot).pods[0])
    return RolloutError(f"it {lead}{state}", f"kubectl -n {ref.namespace} describe pod {ref.name}")
