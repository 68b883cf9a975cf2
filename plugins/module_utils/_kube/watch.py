"""List and watch. Several feeds share one queue, so that one loop sees every change in order."""

from __future__ import annotations

import json
import queue
import socket
import threading
import time
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

from .._errors import UpkeepError
from .client import ApiError, Client
from .clock import LONGEST_WAIT_SECONDS, WatchedClock
from .lists import Listing, Source, list_now

Subclass = TypeVar("Subclass", bound="Watch")

_WATCH_SECONDS = 60  # below the transport's read time-out, which then reveals a dead connection
_RECONNECT_SECONDS = 0.5


class Change(NamedTuple):
    kind: str
    value: Any
    gone: bool


class Watch:
    """`clock` tells how long the cluster has been watched."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._queue: queue.SimpleQueue[Change | Exception] = queue.SimpleQueue()
        self._feeds: dict[Source, _Feed] = {}
        self.clock = WatchedClock()

    def __enter__(self: Subclass) -> Subclass:
        return self

    def __exit__(self, *exception: object) -> None:
        for feed in self._feeds.values():
            feed.close()

    @property
    def current(self) -> bool:
        """False while a feed is cut off: the lack of news then proves nothing."""
        return all(feed.is_open for feed in self._feeds.values())

    def follow(self, source: Source, since: Listing | None = None) -> list[Any]:
        """Returns the objects of now, or of `since`. Later changes come from `changes`."""
        known, version = since or list_now(self._client, source)
        values = list(known.values())
        self._feeds[source] = _Feed(self._client, source, known, self._queue).start(version)
        self.clock.resume()
        return values

    def changes(self, timeout: float = LONGEST_WAIT_SECONDS, linger: float = 0) -> list[Change]:
        """Waits for one change, for a second at the most, then `linger` seconds, and takes all that have piled up."""
        was_current, items = self.current, list[Change | Exception]()
        with suppress(queue.Empty):
            items.append(self._queue.get(timeout=min(max(timeout, 0), LONGEST_WAIT_SECONDS)))
            time.sleep(linger)
        self.clock.tick(watching=was_current and self.current)
        return self._take_queued(items) + (self.refresh() if self.clock.was_interrupted else [])

    def refresh(self) -> list[Change]:
        """All changes up to now, by a new list: a connection can be dead for a minute before it says so."""
        for source, feed in self._feeds.items():
            if source.kind != "Event":  # they only explain, and can be many
                self._feeds[source] = feed.refreshed()
        self.clock.resume()
        return self._take_queued([])

    def _take_queued(self, items: list[Change | Exception]) -> list[Change]:
        items.extend(self._queue.get_nowait() for _ in range(self._queue.qsize()))
        for item in items:
            if isinstance(item, Exception):
                raise item
        return [item for item in items if isinstance(item, Change) and item.kind]


class _Feed:
    """A thread that queues the changes of one source."""

    def __init__(
        self, client: Client, source: Source, known: dict[str, Any], changes: queue.SimpleQueue[Change | Exception]
    ) -> None:
        self._client, self._source, self._known, self._queue = client, source, known, changes
        self._noting = threading.RLock()
        self.closed = threading.Event()
        self.is_open = False
        self._socket: socket.socket | None = None

    def close(self) -> None:
        """Hangs up, or the thread would wait for the server to end the watch."""
        with self._noting, suppress(OSError):
            self.closed.set()
            if self._socket:
                self._socket.shutdown(socket.SHUT_RDWR)

    def start(self, version: str) -> _Feed:
        threading.Thread(target=self._run, args=(version,), daemon=True).start()
        return self

    def refreshed(self) -> _Feed:
        """Itself if it is up to date, or else its successor."""
        with self._noting:  # so that the list is newer than all that is queued
            listed, version = list_now(self._client, self._source)
            if listed == self._known:
                return self
            self._note_all(listed)
            self.close()
        return _Feed(self._client, self._source, listed, self._queue).start(version)

    def _run(self, version: str | None) -> None:
        short_lived = 0
        try:
            while not self.closed.is_set():
                opened = time.monotonic()
                if not version:
                    listed, version = list_now(self._client, self._source)
                    self._note_all(listed)
                version = self._stream(version)
                self.is_open = False
                short_lived = short_lived + 1 if time.monotonic() - opened < _RECONNECT_SECONDS else 0
                if short_lived * _RECONNECT_SECONDS > self._client.transport.patience:  # or no time would ever count
                    raise UpkeepError(f"Cannot watch {self._source.kind} objects: each watch ends as soon as it opens.")
                self.closed.wait(opened + _RECONNECT_SECONDS - time.monotonic())
        except Exception as error:  # raised again in the thread that reads the queue
            if not self.closed.is_set():
                self._queue.put(error)

    def _stream(self, version: str) -> str | None:
        """Returns the version to go on from, or None if the server no longer has it."""
        source, transport = self._source, self._client.transport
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
        # A copy, because the response may close its own at any moment.
        with socket.fromfd(response.fileno(), socket.AF_INET, socket.SOCK_STREAM) as self._socket:
            if self.closed.is_set():
                self.close()
            try:
                return self._read(response, version)
            finally:
                with self._noting:
                    self._socket = None

    def _read(self, response: Any, version: str) -> str | None:
        source = self._source
        self.is_open = True
        self._queue.put(Change("", None, False))  # wakes a reader that waits for `current`
        for line in self._client.transport.lines(response, self.closed.is_set):
            try:
                event = json.loads(line)
            except ValueError:  # a proxy cut the stream within a line
                return None
            if event["type"] == "ERROR" or self.closed.is_set():
                return None
            obj = event["object"]
            version = obj["metadata"]["resourceVersion"]
            if event["type"] != "BOOKMARK":
                self._note(obj["metadata"]["uid"], source.keep(obj), event["type"] == "DELETED")
        return version

    def _note_all(self, listed: dict[str, Any]) -> None:
        with self._noting:
            for uid in self._known.keys() - listed.keys():
                self._note(uid, self._known[uid], gone=True)
            for uid, value in listed.items():
                self._note(uid, value, gone=False)

    def _note(self, uid: str, value: Any, gone: bool) -> None:
        with self._noting:
            if self.closed.is_set() or (not gone and self._known.get(uid) == value):
                return
            if gone:
                self._known.pop(uid, None)
            else:
                self._known[uid] = value
            self._queue.put(Change(self._source.kind, value, gone))
