"""Where a kind lives in the API. Nothing is cached beyond a task, so no answer outlives an upgrade."""

from __future__ import annotations

import json
from typing import NamedTuple
from urllib.parse import quote

from .._errors import UpkeepError
from .transport import ApiError, Transport


class Resource(NamedTuple):
    plural: str
    namespaced: bool


class UnknownKindError(UpkeepError):
    pass


# Served by every supported server, so they cost no request.
_BUILT_IN = {
    ("v1", "ConfigMap"): Resource("configmaps", True),
    ("v1", "Event"): Resource("events", True),
    ("v1", "Namespace"): Resource("namespaces", False),
    ("v1", "Node"): Resource("nodes", False),
    ("v1", "Pod"): Resource("pods", True),
    ("v1", "Secret"): Resource("secrets", True),
    ("v1", "Service"): Resource("services", True),
    ("v1", "ServiceAccount"): Resource("serviceaccounts", True),
    ("apps/v1", "ControllerRevision"): Resource("controllerrevisions", True),
    ("apps/v1", "DaemonSet"): Resource("daemonsets", True),
    ("apps/v1", "Deployment"): Resource("deployments", True),
    ("apps/v1", "ReplicaSet"): Resource("replicasets", True),
    ("apps/v1", "StatefulSet"): Resource("statefulsets", True),
    ("batch/v1", "Job"): Resource("jobs", True),
}


class Discovery:
    def __init__(self, transport: Transport) -> None:
        self._transport = transport
        self._groups: dict[str, dict[str, Resource]] = {}

    def find(self, api_version: str, kind: str) -> Resource | None:
        if resource := _BUILT_IN.get((api_version, kind)):
            return resource
        if api_version not in self._groups:
            self._groups[api_version] = self._fetch(api_version)
        return self._groups[api_version].get(kind)

    def expect(self, api_version: str, kind: str, resource: Resource) -> None:
        """Note a kind that the server is about to serve, because its CRD is in the same task."""
        if not self.find(api_version, kind):
            self._groups[api_version][kind] = resource

    def served_version(self, api_version: str, kind: str) -> str | None:
        """This version if the kind is still served under it, or else another of its group."""
        if self.find(api_version, kind):
            return api_version
        groups = json.loads(self._transport.send("GET", "/apis", doing="list the API groups").data)["groups"]
        versions = (
            each for group in groups if group["name"] == api_version.rpartition("/")[0] for each in group["versions"]
        )
        return next((each["groupVersion"] for each in versions if self.find(each["groupVersion"], kind)), None)

    def path(self, api_version: str, kind: str, namespace: str | None = None, name: str | None = None) -> str:
        resource = self.find(api_version, kind)
        if resource is None:
            raise UnknownKindError(f"the cluster serves no kind {kind} in {api_version}")
        scope = f"/namespaces/{quote(namespace, safe='')}" if resource.namespaced and namespace else ""
        return f"{_root(api_version)}{scope}/{resource.plural}" + (f"/{quote(name, safe=':')}" if name else "")

    def _fetch(self, api_version: str) -> dict[str, Resource]:
        try:
            response = self._transport.send(
                "GET", _root(api_version), doing=f"list the kinds of {api_version}", patience=15
            )
        except ApiError as error:
            if error.status == 404:
                return {}
            raise
        return {
            entry["kind"]: Resource(entry["name"], entry["namespaced"])
            for entry in json.loads(response.data).get("resources") or ()
            if "/" not in entry["name"]
        }


def _root(api_version: str) -> str:
    return ("/apis/" if "/" in api_version else "/api/") + quote(api_version)
