"""What an object's status says. Pure functions."""

from __future__ import annotations

from .objects import Json, dig


def condition(obj: Json | None, name: str) -> Json:
    """Empty if the object has no condition of this type."""
    return next((each for each in dig(obj, "status", "conditions") or () if each["type"] == name), {})


def holds(obj: Json | None, name: str) -> bool:
    return condition(obj, name).get("status") == "True"


def is_ready(obj: Json | None) -> bool:
    return holds(obj, "Ready")


def is_observed(obj: Json) -> bool:
    """Whether its controller has seen the present spec."""
    return bool((dig(obj, "status", "observedGeneration") or 0) >= obj["metadata"]["generation"])


def node_of(pod: Json) -> str:
    """Until it is scheduled, a DaemonSet's pod names its node in its affinity."""
    if name := pod["spec"].get("nodeName"):
        return str(name)
    required = dig(pod, "spec", "affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution")
    fields = (each for term in dig(required, "nodeSelectorTerms") or () for each in term.get("matchFields") or ())
    return next((each["values"][0] for each in fields if each["key"] == "metadata.name"), "")
