"""Lists of objects, each with the version from which a watch goes on."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from .client import Client
from .clock import Moment
from .objects import Json, Ref

_RECENT_SECONDS = 1.0


class Source(NamedTuple):
    """Objects to list or follow. `keep` cuts each down to what is needed."""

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


class Listing(NamedTuple):
    by_uid: dict[str, Any]
    version: str


def list_now(client: Client, source: Source) -> Listing:
    pairs, version = client.snapshot(
        source.api_version,
        source.kind,
        source.namespace,
        source.query,
        lambda obj: (obj["metadata"]["uid"], source.keep(obj)),
    )
    return Listing(dict(pairs), version)


class RecentLists:
    """Lets reads that come within a second share a list, which for a large fleet is slow and costs the server much."""

    def __init__(self, client: Client, now: Callable[[], Moment] = Moment.now) -> None:
        self._client, self._now = client, now
        self._kept: dict[Source, tuple[Listing, Moment, str | None]] = {}

    def read(self, source: Source, owner_version: str | None = None) -> Listing:
        """A list is not used again once its objects' owner has another resourceVersion."""
        if (listing := self._recent(source)) and self._kept[source][2] == owner_version:
            return listing
        listing = list_now(self._client, source)
        self._kept[source] = (listing, self._now(), owner_version)
        return listing

    def take(self, source: Source) -> Listing | None:
        """For a watch, which then brings all that has happened since."""
        listing = self._recent(source)
        self._kept.pop(source, None)
        return listing

    def forget(self) -> None:
        self._kept.clear()

    def _recent(self, source: Source) -> Listing | None:
        """An empty list costs nothing to read again."""
        kept = self._kept.get(source)
        return kept[0] if kept and kept[0].by_uid and self._now().since(kept[1]) < _RECENT_SECONDS else None
