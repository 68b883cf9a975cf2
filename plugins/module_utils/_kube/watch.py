"""List and watch. Several feeds share one queue, so that one loop sees every change in order."""

from __future__ import annotations

import json
import queue
import threading
import time
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from .client import ApiError, Client
from .objects import Json, Ref

Subclass = TypeVar("Subclass", bound="Watch")

_WATCH_SECONDS = 60  # below the transport's read time-out, which then reveals a dead connection
_RECONNECT_SECONDS = 0.5


class Source(NamedTuple):
    """Objects to follow. `keep` cuts each down to what is needed, before it is queued."""

    api_version: str
    kind: str
    namespace: str | None = None
    label_selector: str | None = None
    field_selector: str | None = None
    keep: Callable[[Json], Any] = lambda obj: obj

    @classmethod
    def of(cls, ref: Ref) -> Source:
        return cls(ref.api_version, ref.kind, ref.namespace, field_selector=f"metadata.name={ref.name}")

    @property
    def query(self) -> Json:
        return {"labelSelector": self.label_selector, "fieldSelector": self.field_selector}


class Change(NamedTuple):
    kind: str
    value: Any
    gone: bool


class Watch:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._queue: queue.SimpleQueue[Change | Exception] = queue.SimpleQueue()
        self._closed = threading.Event()
        self._behind: set[Source] = set()

    def __enter__(self: Subclass) -> Subclass:
        return self

    def __exit__(self, *exception: object) -> None:
        self._closed.set()

    @property
    def current(self) -> bool:
        """False while a feed is cut off: the lack of news then proves nothing."""
        return not self._behind

    def follow(self, source: Source) -> list[Any]:
        """Returns the objects of now. Later changes come from `changes`."""
        known, version = self._list(source)
        values = list(known.values())
        self._behind.add(source)
        threading.Thread(target=self._feed, args=(source, known, version), daemon=True).start()
        return values

    def changes(self, timeout: float) -> list[Change]:
        """Waits for one change, and takes all that have piled up."""
        try:
            items = [self._queue.get(timeout=max(timeout, 0))]
        except queue.Empty:
            return []
        items.extend(self._queue.get_nowait() for _ in range(self._queue.qsize()))
        for item in items:
            if isinstance(item, Exception):
                raise item
        return [item for item in items if isinstance(item, Change) and item.kind]

    def _list(self, source: Source) -> tuple[dict[str, Any], str]:
        pairs, version = self._client.snapshot(
            source.api_version,
            source.kind,
            source.namespace,
            source.query,
            lambda obj: (obj["metadata"]["uid"], source.keep(obj)),
        )
        return dict(pairs), version

    def _feed(self, source: Source, known: dict[str, Any], version: str | None) -> None:
        try:
            while not self._closed.is_set():
                opened = time.monotonic()
                version = self._stream(source, known, version or self._catch_up(source, known))
                self._behind.add(source)
                self._closed.wait(opened + _RECONNECT_SECONDS - time.monotonic())
        except Exception as error:  # raised again in the thread that reads the queue
            self._queue.put(error)

    def _catch_up(self, source: Source, known: dict[str, Any]) -> str:
        listed, version = self._list(source)
        for uid in known.keys() - listed.keys():
            self._note(source, known, uid, known[uid], gone=True)
        for uid, value in listed.items():
            self._note(source, known, uid, value, gone=False)
        return version

    def _stream(self, source: Source, known: dict[str, Any], version: str) -> str | None:
        """Returns the version to go on from, or None if the server no longer has it."""
        transport = self._client.transport
        query = {"watch": "true", "allowWatchBookmarks": "true", "timeoutSeconds": _WATCH_SECONDS}
        try:
            response = transport.send(
                "GET",
                self._client.discovery.path(source.api_version, source.kind, source.namespace),
                query={**source.query, **query, "resourceVersion": version},
                doing=f"watch {source.kind} objects",
                stream=True,
            )
        except ApiError as error:
            if error.status == 410:
                return None
            raise
        self._behind.discard(source)
        self._queue.put(Change("", None, False))  # wakes a reader that waits for `current`
        for line in transport.lines(response):
            event = json.loads(line)
            if event["type"] == "ERROR" or self._closed.is_set():
                return None
            obj = event["object"]
            version = obj["metadata"]["resourceVersion"]
            if event["type"] != "BOOKMARK":
                self._note(source, known, obj["metadata"]["uid"], source.keep(obj), event["type"] == "DELETED")
        return version

    def _note(self, source: Source, known: dict[str, Any], uid: str, value: Any, gone: bool) -> None:
        if gone:
            known.pop(uid, None)
        elif known.get(uid) == value:
            return
        else:
            known[uid] = value
        self._queue.put(Change(source.kind, value, gone))
