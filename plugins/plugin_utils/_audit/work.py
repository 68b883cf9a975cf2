"""What runs of the collection have begun on a cluster and not ended. Each function gives sentences."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timezone

from ...module_utils._errors import UpkeepError
from ...module_utils._kube.client import ApiError, Client
from ...module_utils._kube.lock import holder_of
from ...module_utils._kube.objects import Json, Ref, annotation, dig
from ...module_utils._maintenance import marks
from ...module_utils._maintenance.lock import LOCK
from ...module_utils._maintenance.taints import TAINT, with_taint
from ...module_utils._rollout.journal import names, store
from ...module_utils._rollout.workloads.daemonset import spec as ds
from ...module_utils._text import first_few
from .._patch.progress import read_progress
from .._report.events import Snapshot


def on_nodes(client: Client) -> Iterator[str]:
    nodes = defaultdict(list)
    for name, texts in client.snapshot("v1", "Node", None, {}, lambda node: (Ref.of(node).name, _left_on(node)))[0]:
        for text in texts:
            nodes[text].append(name)
    for text, having in nodes.items():
        yield f"{text} on {first_few(having, 3)}."


def _left_on(node: Json) -> list[str]:
    texts = []
    for step, key in marks.ANNOTATIONS.items():
        work = key.rpartition("/")[2].replace("-", " ")
        try:
            if mark := marks.read_mark(node, step):
                details = ", ".join(filter(None, (mark.target, "cordoned" * mark.cordoned)))
                texts.append(f"Unfinished {work}" + (f" ({details})" if details else ""))
        except UpkeepError:
            texts.append(f"Unfinished {work} (marked in an unknown format)")
    if _is_patch_due(node) and not annotation(node, marks.ANNOTATIONS["patch"]):
        texts.append("Patching is still due")
    return texts + ([f"Taint {TAINT['key']}"] if with_taint(node, False) else [])


def _is_patch_due(node: Json) -> bool:
    try:
        progress = read_progress(node)
    except UpkeepError:
        return True
    return progress is not None and not progress.done


def of_cluster_lock(client: Client) -> Iterator[str]:
    if lock := client.get(LOCK):
        yield _held("The cluster", lock)


def of_rollout_locks(client: Client, namespace: str | None) -> Iterator[str]:
    for kind, label in (("DaemonSet", names.label(names.LOCK)), ("Release", names.label(f"release-{names.LOCK}"))):
        for lock in client.list("v1", "ConfigMap", namespace, label):
            yield _held(f"{kind} {Ref.of(lock).namespace}/{lock['metadata']['labels'][label]}", lock)


def _held(subject: str, lock: Json) -> str:
    """The time is by the holder's clock, so it is shown and not judged."""
    try:
        renewed = datetime.fromtimestamp(float(dig(lock, "data", "renewed")), timezone.utc)
    except (TypeError, ValueError):
        return f"{subject} is locked by {holder_of(lock)}."
    return f"{subject} is locked by {holder_of(lock)}, last renewed {renewed:%Y-%m-%d %H:%M:%S} UTC."


def of_holds(snapshot: Snapshot) -> Iterator[str]:
    """Needs no right to Secrets, but misses a DaemonSet whose own strategy is OnDelete."""
    for each in snapshot.daemonsets or ():
        if each["held"] and not each["paused"]:
            yield _unfinished(ds.ref(each["namespace"], each["name"]))


def of_journals(client: Client, namespace: str | None, snapshot: Snapshot) -> Iterator[str]:
    label = names.label(names.JOURNAL)

    def owner_of(secret: Json) -> Ref:
        return ds.ref(Ref.of(secret).namespace, secret["metadata"]["labels"][label])

    # A label holds a long name only in short, and the DaemonSet may be gone.
    live = {names.ref(names.JOURNAL, ds.ref(one["namespace"], one["name"])): one for one in snapshot.daemonsets or ()}
    for owner in dict.fromkeys(client.snapshot("v1", "Secret", namespace, {"labelSelector": label}, owner_of)[0]):
        daemonset = live.get(names.ref(names.JOURNAL, owner), {})
        try:
            if not daemonset.get("paused") and store.read(client, owner, only_pending=True):
                yield _unfinished(owner._replace(name=daemonset.get("name", owner.name)))
        except ApiError:
            raise
        except UpkeepError as damage:
            yield damage.message


def _unfinished(daemonset: Ref) -> str:
    return f"DaemonSet {daemonset.namespace}/{daemonset.name} has an unfinished rollout."
