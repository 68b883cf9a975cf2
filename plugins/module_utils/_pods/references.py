"""The ConfigMaps and Secrets that a pod spec names. Pure functions."""

from __future__ import annotations

import copy
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from .._kube.objects import Json, Ref, dig

_SECRET_REF_VOLUMES = ("cephfs", "cinder", "flexVolume", "iscsi", "rbd", "scaleIO", "storageos")


class Use(NamedTuple):
    ref: Ref
    optional: bool


def containers(spec: Json) -> Iterator[Json]:
    yield from spec.get("initContainers") or ()
    yield from spec.get("containers") or ()


def config_named_by(spec: Json, namespace: str | None) -> list[Use]:
    """Without pull secrets, which never reach a running pod."""
    optional = dict[Ref, bool]()
    for kind, source, name_field in _sources(spec):
        if name := dig(source, name_field):
            ref = Ref("v1", kind, name, namespace)
            optional[ref] = optional.get(ref, True) and bool(source.get("optional"))
    return [Use(*pair) for pair in optional.items()]


def renamed(spec: Json, names: Mapping[tuple[str, str], str]) -> Json:
    """A pod spec that names other config. `names` are by kind and present name."""
    result = copy.deepcopy(spec)
    for kind, source, name_field in _sources(result):
        if name := names.get((kind, dig(source, name_field))):
            source[name_field] = name
    return result


def pull_secrets(spec: Json, namespace: str | None) -> list[Ref]:
    return [Ref("v1", "Secret", each.get("name", ""), namespace) for each in spec.get("imagePullSecrets") or ()]


def _sources(spec: Json) -> Iterator[tuple[str, Any, str]]:
    for volume in spec.get("volumes") or ():
        yield "ConfigMap", volume.get("configMap"), "name"
        yield "Secret", volume.get("secret"), "secretName"
        yield "Secret", volume.get("azureFile"), "secretName"
        yield "Secret", dig(volume, "csi", "nodePublishSecretRef"), "name"
        yield from (("Secret", dig(volume, plugin, "secretRef"), "name") for plugin in _SECRET_REF_VOLUMES)
        for projected in dig(volume, "projected", "sources") or ():
            yield "ConfigMap", dig(projected, "configMap"), "name"
            yield "Secret", dig(projected, "secret"), "name"
    for container in containers(spec):
        for variable in container.get("env") or ():
            yield "ConfigMap", dig(variable, "valueFrom", "configMapKeyRef"), "name"
            yield "Secret", dig(variable, "valueFrom", "secretKeyRef"), "name"
        for source in container.get("envFrom") or ():
            yield "ConfigMap", dig(source, "configMapRef"), "name"
            yield "Secret", dig(source, "secretRef"), "name"


def is_secret(ref: Ref) -> bool:
    return (ref.api_version, ref.kind) == ("v1", "Secret")


def is_config(ref: Ref) -> bool:
    return ref.api_version == "v1" and ref.kind in ("ConfigMap", "Secret")
