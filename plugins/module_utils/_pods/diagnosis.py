"""Whether a pod is failing, and why. Pure: the caller tells the time."""

from __future__ import annotations

from dataclasses import dataclass

from .pod import Event, Pod

# Faults that often pass by themselves get this long: a Secret about to be made, a quota about to be freed.
PATIENCE_SECONDS = 12.0

_HOPELESS = ("InvalidImageName", "ErrImageNeverPull")
_PULL_FAILED = ("ErrImagePull", "ImagePullBackOff", "ImageInspectError", "RegistryUnavailable")
_MAY_PASS = {
    "Unschedulable": "cannot be scheduled",
    "CreateContainerConfigError": "cannot start",
    "CreateContainerError": "cannot start",
    "RunContainerError": "cannot start",
    "PostStartHookError": "cannot start",
}


@dataclass(slots=True)
class History:
    """What was seen of one pod while we watched."""

    crashes_before: int = 0
    reason: str = ""
    reason_since: float = 0
    # Statuses and events can each miss a failed pull, so both are counted.
    pulls_in_status: int = 0
    pulls_in_events: int = 0
    pull_error: str = ""
    mount_failing_since: float | None = None
    mount_error: str = ""
    last_warning: str = ""

    def see(self, pod: Pod, now: float) -> None:
        reason = pod.symptom.reason if pod.symptom else ""
        if reason == self.reason:
            return
        if reason == "ImagePullBackOff":
            self.pulls_in_status = max(self.pulls_in_status, 1)
        elif pod.symptom and reason in _PULL_FAILED:
            # An old kubelet flips between the two reasons without pulling, but never retries within 10 seconds.
            self.pulls_in_status += not self.pulls_in_status or now - self.reason_since > 5
            self.pull_error = pod.symptom.message
        self.reason, self.reason_since = reason, now

    def hear(self, event: Event, now: float) -> None:
        self.last_warning = f"{event.reason}: {event.message}"
        if event.message.startswith("Failed to pull image"):
            self.pulls_in_events = max(self.pulls_in_events + 1, event.times)
            self.pull_error = event.message
        elif event.reason in ("FailedMount", "FailedAttachVolume"):
            if self.mount_failing_since is None:
                self.mount_failing_since = now
            # No status tells of a mount, so only a repeat shows that it still fails.
            elif now - self.mount_failing_since >= PATIENCE_SECONDS:
                self.mount_error = event.message


def is_broken(pod: Pod) -> bool:
    """Failing, as opposed to starting."""
    reason = pod.symptom.reason if pod.symptom else ""
    return not pod.ready and (pod.crashes > 0 or reason in (*_HOPELESS, *_PULL_FAILED, *_MAY_PASS))


def lacks_image(pod: Pod) -> bool:
    return pod.symptom is not None and pod.symptom.reason in (*_HOPELESS, *_PULL_FAILED)


def is_backing_off(pod: Pod) -> bool:
    """Its kubelet may wait for five minutes before the next try."""
    is_down_again = pod.crashes > max(pod.restarts, 1)
    return is_down_again or (pod.symptom is not None and pod.symptom.reason in ("CrashLoopBackOff", "ImagePullBackOff"))


def verdict(pod: Pod, history: History, now: float, max_failures: int) -> str | None:
    """Why this pod fails the rollout, if it does by now. Reads on from "the pod"."""
    reason = pod.symptom.reason if pod.symptom else ""
    failed = (
        pod.crashes - history.crashes_before >= max_failures
        or reason in _HOPELESS
        or (reason in _PULL_FAILED and max(history.pulls_in_status, history.pulls_in_events) >= max_failures)
        or (reason in _MAY_PASS and now >= history.reason_since + PATIENCE_SECONDS)
        or (not pod.ready and history.mount_error)
    )
    return describe(pod, history) if failed else None


def next_verdict_at(history: History) -> float | None:
    """When time alone may change the verdict."""
    return history.reason_since + PATIENCE_SECONDS if history.reason in _MAY_PASS else None


def describe(pod: Pod, history: History | None = None) -> str:
    """The best account of why a pod is not available. Reads on from "the pod"."""
    history, symptom = history or History(), pod.symptom
    if pod.grace is not None:
        held_by = f"; it waits for the finalizer {', '.join(pod.finalizers)}" if pod.finalizers else ""
        return f"is still terminating (grace period {pod.grace:.0f} s{held_by})"
    if symptom and symptom.reason in (*_HOPELESS, *_PULL_FAILED):
        return f"cannot pull image {symptom.image} ({symptom.reason}: {history.pull_error or symptom.message})"
    if symptom and symptom.reason in _MAY_PASS:
        return f"{_MAY_PASS[symptom.reason]} ({symptom.reason}: {symptom.message})"
    if symptom and symptom.reason == "Failed":
        return f"was stopped by its node ({symptom.message})"
    if pod.crash and pod.crashes > history.crashes_before:
        verb, count = ("keeps crashing", f"{pod.crashes} crashes") if pod.crashes > 1 else ("crashed", "1 crash")
        details = [f'container "{pod.crash.container}"', pod.crash.ending, count, symptom and symptom.reason]
        probe = history.last_warning if history.last_warning.startswith("Unhealthy") else ""
        return f"{verb} ({', '.join(filter(None, [*details, probe]))})"
    if history.mount_error:
        return f"cannot mount a volume (FailedMount: {history.mount_error})"
    evidence = history.last_warning or (symptom and symptom.reason)
    return f"is not ready ({evidence})" if evidence else "is not ready"
