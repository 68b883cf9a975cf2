"""What is refused before any write. Pure functions that raise."""

from __future__ import annotations

from ..._annotations import REPLACE
from ..._errors import UpkeepError
from ..._kube.objects import Json, Ref, annotation, controller_of, dig, selector_text
from ..._pods.references import containers, is_config
from ..options import Options
from ..workloads import pod_template
from ..workloads.daemonset import spec as ds
from ..workloads.fingerprint import digest


def check_owner(live: Json | None) -> None:
    if live and (owner := controller_of(live)):
        raise UpkeepError(
            f"{Ref.of(live)} is controlled by {owner['kind']} {owner['name']}, which would undo any change. "
            f"Change that {owner['kind']} instead."
        )


def check_not_deleted(live: Json | None) -> None:
    if live and dig(live, "metadata", "deletionTimestamp"):
        finalizers = ", ".join(live["metadata"].get("finalizers") or ["none"])
        raise UpkeepError(f"{Ref.of(live)} is being deleted (finalizers: {finalizers}). Run again when it is gone.")


def check_mutable(desired: Json, live: Json | None) -> None:
    if live and is_config(Ref.of(live)) and live.get("immutable") and digest(desired) != digest(live):
        raise UpkeepError(
            f"{Ref.of(live)} is immutable, so its data cannot change. "
            "Give the new data a new name, and use that name in the pod template."
        )


def selector_changed(desired: Json, live: Json | None) -> bool:
    return live is not None and _terms(desired) != _terms(live)


def _terms(daemonset: Json) -> Json:
    return {name: terms for name, terms in daemonset["spec"]["selector"].items() if terms}


def check_selector(desired: Json, live: Json | None, options: Options) -> None:
    if live and selector_changed(desired, live) and not options.adopt and options.strategy != "recreate":
        old, new = (selector_text(each["spec"]["selector"]) for each in (live, desired))
        raise UpkeepError(
            f"{Ref.of(live)} would change its selector from '{old}' to '{new}', which Kubernetes forbids. "
            "Keep the old selector, or set `on_selector_change: adopt` to replace the object and roll its pods."
        )


def check_strategy(after: Json, live: Json | None, options: Options) -> None:
    ref = Ref.of(after)
    if (replace := annotation(after, REPLACE)) not in (None, "drained"):
        raise UpkeepError(f"{ref} has the annotation {REPLACE}: {replace}. The only value is 'drained'.")
    if live and ds.is_drain_only(live) and options.strategy == "recreate":
        raise UpkeepError(f"{ref} is drain-only, and `strategy: recreate` would stop its pods on every node at once.")
    if live and ds.is_drain_only(live) and ds.cuts_off_node(after) and not ds.is_drain_only(after):
        raise UpkeepError(
            f"{ref} is drain-only, and RollingUpdate would replace its pods on nodes that are not drained. "
            "Keep `updateStrategy: {type: OnDelete}`."
        )
    if (options.nodes or options.strategy == "stage") and ds.strategy(after) != ds.ON_DELETE:
        raise UpkeepError(
            f"{'`nodes`' if options.nodes else '`strategy: stage`'} needs the update strategy OnDelete. "
            f"{ref} has {ds.strategy(after)}, so its controller would roll the other nodes."
        )
    if ds.surges(after) and (port := _host_port(pod_template.pod_spec(after))):
        raise UpkeepError(
            f"{ref} has maxSurge and uses host port {port}. A new pod could never start beside the old one, "
            "which holds the port. Use maxUnavailable instead."
        )


def _host_port(spec: Json) -> int | None:
    ports = (port for container in containers(spec) for port in container.get("ports") or ())
    numbers = (port.get("hostPort") or (spec.get("hostNetwork") and port.get("containerPort")) for port in ports)
    return next(filter(None, numbers), None)
