"""What the cluster fills into an object by itself, and so is nobody's edit. Pure functions."""

from __future__ import annotations

from typing import Any

from ..._kube.objects import Json

_ANYWHERE = ("caBundle",)
_BY_KIND = {
    "Service": ("clusterIP", "clusterIPs", "healthCheckNodePort", "nodePort"),
    "ServiceAccount": ("secrets", "imagePullSecrets"),
}


def left_out(obj: Json) -> Json:
    aggregated = ("rules",) if obj.get("aggregationRule") else ()
    result: Json = _without(obj, {*_ANYWHERE, *_BY_KIND.get(obj["kind"], ()), *aggregated})
    return result


def _without(value: Any, names: set[str]) -> Any:
    if isinstance(value, dict):
        return {key: _without(item, names) for key, item in value.items() if key not in names}
    return [_without(item, names) for item in value] if isinstance(value, list) else value
