"""The parts of a pod's status and events that quote its container, and so may hold a Secret's value. Pure."""

from __future__ import annotations

from collections.abc import Callable

from .pod import Event, Pod

# These quote a hook's output, or the container's command with its variables filled in.
_QUOTING_SYMPTOMS = ("PostStartHookError", "RunContainerError", "CreateContainerError")
_QUOTING_EVENTS = ("Unhealthy", "ProbeWarning", "FailedPostStartHook", "FailedPreStopHook", "Failed")
# The part of such an event that is the kubelet's own, and names the cause.
_EVENT_LEADS = ("Readiness probe failed", "Liveness probe failed", "Startup probe failed")


def withheld(doubt: str) -> str:
    return f"[withheld, as it may hold a value: {doubt}]"


def pod_shown(pod: Pod, show: Callable[[str], str]) -> Pod:
    """With each such part as `show` gives it."""
    if (crash := pod.crash) and crash.message:
        shown = show(crash.message)
        pod = pod._replace(crash=crash._replace(ending=crash.ending.removesuffix(crash.message) + shown, message=shown))
    if (symptom := pod.symptom) and symptom.reason in _QUOTING_SYMPTOMS:
        pod = pod._replace(symptom=symptom._replace(message=show(symptom.message)))
    return pod


def event_shown(event: Event, show: Callable[[str], str]) -> Event:
    if event.reason not in _QUOTING_EVENTS or event.message.startswith("Failed to pull image"):
        return event
    lead = next((f"{each}: " for each in _EVENT_LEADS if event.message.startswith(f"{each}: ")), "")
    return event._replace(message=lead + show(event.message.removeprefix(lead)))
