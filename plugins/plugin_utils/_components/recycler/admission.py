"""Asks the API server whether it would admit the recycler pod. Nothing is stored."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from ....module_utils._errors import UpkeepError
from ....module_utils._kube.client import ApiError, Client
from ....module_utils._kube.objects import Json, dig
from ..base.names import is_namespace_name

# Who creates the pod where controllers have their own accounts, as with kubeadm and OpenShift.
BINDER = "system:serviceaccount:kube-system:persistent-volume-binder"
BINDER_GROUPS = ["system:serviceaccounts", "system:serviceaccounts:kube-system", "system:authenticated"]
SCC_REVIEW = ("security.openshift.io/v1", "PodSecurityPolicySubjectReview")
FIRST_WITH_DRY_RUN = (1, 13)
PATIENCE_SECONDS = 3


class VolumeType(NamedTuple):
    field: str
    example: Json
    deadline: int


VOLUME_TYPES = {
    "nfs": VolumeType("nfs", {"server": "nfs.invalid", "path": "/volume"}, 300),
    "hostpath": VolumeType("hostPath", {"path": "/volume"}, 60),
}


def recycler_pod(template: Json, plugin: str, persistent_volumes: list[Json]) -> Json:
    """What the controller manager makes of a template, for a volume that it will recycle, or else an example."""
    field, example, deadline = VOLUME_TYPES[plugin]
    recycled = (
        (volume["metadata"]["name"], volume["spec"][field])
        for volume in persistent_volumes
        if volume["spec"].get("persistentVolumeReclaimPolicy") == "Recycle" and field in volume["spec"]
    )
    name, source = next(recycled, ("example", example))
    first, *others = template["spec"]["volumes"]
    volume = {"name": dig(first, "name"), field: {key: source[key] for key in example}}
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {**template["metadata"], "name": f"recycler-for-{name}", "generateName": ""},
        "spec": {**template["spec"], "activeDeadlineSeconds": deadline, "volumes": [volume, *others]},
    }


def is_rejection(error: ApiError) -> bool:
    """Whether the answer is about the pod, and not about the server's health or its dry run."""
    if re.search(r"does not support dry run|dryRun", error.detail):
        return False
    return error.status in (400, 403, 404, 422) or "denied the request" in error.detail


class Admission:
    """`connect` gives a client with some auth options replaced."""

    def __init__(self, connect: Callable[[Json], Client], openshift: bool) -> None:
        self._connect, self._openshift = connect, openshift

    def warnings(self, templates: dict[str, Json]) -> Iterator[str]:
        """Takes each volume plugin's template. The text names no master, so that Ansible shows it once."""
        if not templates:
            return
        try:
            self._client = self._impatient({})
            self._require_a_way_to_ask()
            volumes = self._persistent_volumes()
            for plugin, template in templates.items():
                yield from self._judge(plugin, template, volumes)
        except UpkeepError as error:
            yield f"Whether the cluster admits the recycler pod was not checked. {error.message.rstrip('.')}."

    def _impatient(self, options: Json) -> Client:
        client = self._connect(options)
        client.transport.patience = PATIENCE_SECONDS
        return client

    def _require_a_way_to_ask(self) -> None:
        if self._openshift:
            if not self._client.serves(*SCC_REVIEW):
                raise UpkeepError(f"OpenShift 3 has no dry run, and this cluster serves no {SCC_REVIEW[1]}.")
            return
        # An older server may ignore dryRun, and make the pod.
        version = self._client.request("GET", "/version", doing="read the API server's version")["gitVersion"]
        if tuple(map(int, re.findall(r"\d+", version)[:2])) < FIRST_WITH_DRY_RUN:
            raise UpkeepError(f"Kubernetes {version} has no dry run.")

    def _persistent_volumes(self) -> list[Json]:
        with suppress(ApiError):
            return self._client.list("v1", "PersistentVolume")
        return []

    def _judge(self, plugin: str, template: Json, volumes: list[Json]) -> Iterator[str]:
        subject = f"the recycler pod for {VOLUME_TYPES[plugin].field} volumes"
        if not is_namespace_name(namespace := dig(template, "metadata", "namespace")):
            yield f"The template of {subject} names no namespace, so they would not be recycled."
            return
        pod, as_binder = recycler_pod(template, plugin, volumes), True
        if self._openshift:
            cause = self._review_sccs(pod)
        else:
            try:
                cause = self._dry_run(pod, as_binder)
            except _NotAllowedToAsk:
                as_binder = False
                cause = self._dry_run(pod, as_binder)
        if cause:
            yield f"Namespace {namespace} would reject {subject}, so they would not be recycled: {cause.rstrip('.')}."
        if not as_binder:
            yield (
                f"The recycler pod's admission was checked as you, because you may not impersonate {BINDER}, "
                "which creates it. Exemptions and policies for that user may differ."
            )

    def _dry_run(self, pod: Json, as_binder: bool) -> str | None:
        """Why the pod is rejected, if it is."""
        client = self._client
        if as_binder:
            client = self._impatient({"impersonate_user": BINDER, "impersonate_groups": BINDER_GROUPS})
        path = client.discovery.path("v1", "Pod", pod["metadata"]["namespace"])
        try:
            client.request("POST", path, query={"dryRun": "All"}, body=_encodable(pod), doing="make a dry run of it")
        except ApiError as error:
            if error.status == 403 and f"cannot {'impersonate' if as_binder else 'create'} " in error.detail:
                raise _NotAllowedToAsk(error.message) from None
            if is_rejection(error):
                return error.detail
            if error.status != 409:  # a volume is being recycled. The name is looked at after admission
                raise
        return None

    def _review_sccs(self, pod: Json) -> str | None:
        """As in admission, the SCCs of the pod's creator and of its ServiceAccount both count."""
        account = pod["spec"].get("serviceAccountName") or pod["spec"].get("serviceAccount") or "default"
        template = {"metadata": pod["metadata"], "spec": {**pod["spec"], "serviceAccountName": account}}
        spec = {"template": template, "user": BINDER, "groups": BINDER_GROUPS}
        review = {"apiVersion": SCC_REVIEW[0], "kind": SCC_REVIEW[1], "spec": spec}
        path = self._client.discovery.path(*SCC_REVIEW, pod["metadata"]["namespace"])
        try:
            answer = self._client.request("POST", path, body=_encodable(review), doing="review its SCCs")
        except ApiError as error:
            if error.status in (404, 422):  # no such namespace, or no valid pod
                return error.detail
            raise
        return None if dig(answer, "status", "allowedBy") else f"no SCC that ServiceAccount {account} may use allows it"


class _NotAllowedToAsk(UpkeepError):
    pass


def _encodable(body: Json) -> Any:
    """A JSON template may hold half of a surrogate pair, which Go replaces too."""
    return json.loads(json.dumps(body, ensure_ascii=False).encode(errors="replace"))
