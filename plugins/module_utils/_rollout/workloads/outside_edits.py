"""What someone else has done to a workload since this run last saw it. Pure functions."""

from __future__ import annotations

from ..._kube.last_writer import someone_else
from ..._kube.objects import Json
from ..journal.entry import signature
from . import pod_template


def outside_edit(ours: Json | None, live: Json | None) -> str | None:
    """Who did what. A hold that was taken away is no edit."""
    if ours is None:
        return f"{someone_else(live, 'spec')} created it" if live else None
    if live is None or live["metadata"]["uid"] != ours["metadata"]["uid"]:
        return "someone else deleted it"
    if signature(live) != signature(ours) or pod_template.rolled_at(live) != pod_template.rolled_at(ours):
        return f"{someone_else(live, 'spec', since=ours)} changed it"
    return None


def strategy_writer(live: Json) -> str:
    return someone_else(live, "spec", "updateStrategy", "type")
