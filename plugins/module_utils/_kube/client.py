"""Reads and writes of API objects."""

from __future__ import annotations

import builtins
import json
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any, TypeVar

from .discovery import Discovery
from .identity import user_of
from .objects import FIELD_MANAGER, Json, Ref, patch_between
from .transport import ApiError, Transport

__all__ = ["ApiError", "Client", "Ref", "concurrently"]

Item = TypeVar("Item")
Result = TypeVar("Result")

MERGE_PATCH = "application/merge-patch+json"
_PAGE_SIZE = 500
_CONCURRENT_REQUESTS = 8


class Client:
    def __init__(self, params: Mapping[str, Any], environment: Mapping[str, str]) -> None:
        self.transport = Transport(params, environment)
        self.discovery = Discovery(self.transport)
        self.before_write: Callable[[Ref], None] = lambda ref: None

    @cached_property
    def user(self) -> str:
        """Never fails. It may cost a request, so read it only to show it."""
        return user_of(self.transport)

    @property
    def identity(self) -> str:
        """Such as "https://host:6443 as alice". It holds no secret."""
        return f"{self.transport.server} as {self.user}"

    def serves(self, api_version: str, kind: str) -> bool:
        return self.discovery.find(api_version, kind) is not None

    def path(self, ref: Ref) -> str:
        return self.discovery.path(ref.api_version, ref.kind, ref.namespace, ref.name)

    def request(self, method: str, path: str, **options: Any) -> Json:
        """Takes the options of `Transport.send`."""
        answer: Json = json.loads(self.transport.send(method, path, **options).data)
        return answer

    def text(self, path: str, **query: Any) -> str:
        """One try at a log or a health endpoint."""
        return str(self.transport.send("GET", path, query=query, patience=0).data.decode(errors="replace"))

    def get(self, ref: Ref) -> Json | None:
        try:
            return self.request("GET", self.path(ref), doing=f"read {ref}")
        except ApiError as error:
            if error.status == 404:
                return None
            raise

    def list(
        self,
        api_version: str,
        kind: str,
        namespace: str | None = None,
        label_selector: str | None = None,
        field_selector: str | None = None,
    ) -> builtins.list[Json]:
        query = {"labelSelector": label_selector, "fieldSelector": field_selector}
        return self.snapshot(api_version, kind, namespace, query, lambda obj: obj)[0]

    def snapshot(
        self, api_version: str, kind: str, namespace: str | None, query: Json, keep: Callable[[Json], Item]
    ) -> tuple[builtins.list[Item], str]:
        """What `keep` makes of each object, a page at a time, and the version to watch from."""
        path = self.discovery.path(api_version, kind, namespace)
        doing = f"list {kind} objects" + (f" in namespace {namespace}" if namespace else "")
        items: builtins.list[Item] = []
        token = None
        while True:
            try:
                page = self.request("GET", path, query={**query, "limit": _PAGE_SIZE, "continue": token}, doing=doing)
            except ApiError as error:
                if error.status != 410 or token is None:
                    raise
                items, token = [], None
                continue
            items.extend(keep({"apiVersion": api_version, "kind": kind, **item}) for item in page["items"] or ())
            if not (token := page["metadata"].get("continue")):
                return items, page["metadata"].get("resourceVersion", "")

    def create(self, obj: Json) -> Json:
        return self._write("POST", Ref.of(obj), obj, "create")

    def replace(self, obj: Json, *, dry_run: bool = False) -> Json:
        return self._write("PUT", Ref.of(obj), obj, "update", dry_run=dry_run)

    def patch(self, ref: Ref, body: Json) -> Json:
        """A JSON merge patch."""
        return self._write("PATCH", ref, body, "update", MERGE_PATCH)

    def amend(self, live: Json, wanted: Json) -> Json:
        """Sends only what differs, if anything does, so that other people's changes stay."""
        patch = patch_between(live, wanted)
        return self.patch(Ref.of(live), patch) if patch else live

    def put(self, obj: Json) -> Json:
        """Creates an object of our own, or replaces it whatever it holds."""
        try:
            return self.replace(obj)
        except ApiError as error:
            if error.status != 404:
                raise
        try:
            return self.create(obj)
        except ApiError as error:
            if error.status != 409:  # our own first try, whose answer was lost
                raise
        return self.replace(obj)

    def apply(self, obj: Json, *, dry_run: bool = False) -> Json:
        """Server-side apply, taking over any field that is in the way."""
        return self._write("PATCH", Ref.of(obj), obj, "apply", "application/apply-patch+yaml", dry_run, force="true")

    def delete(
        self, ref: Ref, *, uid: str | None = None, version: str | None = None, propagation: str = "Background"
    ) -> bool:
        """False if the object was already gone, or no longer has this UID or resourceVersion."""
        self.before_write(ref)
        body = {"apiVersion": "v1", "kind": "DeleteOptions", "propagationPolicy": propagation}
        preconditions = {name: value for name, value in (("uid", uid), ("resourceVersion", version)) if value}
        try:
            self.transport.send(
                "DELETE",
                self.path(ref),
                body={**body, "preconditions": preconditions} if preconditions else body,
                doing=f"delete {ref}",
            )
        except ApiError as error:
            if error.status == 404 or (error.status == 409 and preconditions):
                return False
            raise
        return True

    def _write(
        self,
        method: str,
        ref: Ref,
        body: Json,
        verb: str,
        content_type: str = "application/json",
        dry_run: bool = False,
        **query: str,
    ) -> Json:
        if not dry_run:
            self.before_write(ref)
        return self.request(
            method,
            self.path(ref._replace(name="") if method == "POST" else ref),
            query={"fieldManager": FIELD_MANAGER, "dryRun": "All" if dry_run else None, **query},
            body=body,
            content_type=content_type,
            doing=f"{verb} {ref}",
        )


def concurrently(call: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Maps over items with a bounded number of requests under way."""
    with ThreadPoolExecutor(_CONCURRENT_REQUESTS) as pool:
        return list(pool.map(call, items))
