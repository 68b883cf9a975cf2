"""Writes one object's old content back, unless someone else has changed it."""

from __future__ import annotations

from ..._errors import UpkeepError
from ..._kube.apply import differs
from ..._kube.client import ApiError
from ..._kube.objects import Json, content, merge_patch
from ..context import Context
from ..journal.entry import Entry
from ..workloads.daemonset import spec as ds

_CONFLICT_TRIES = 10


class ChangedByOthersError(UpkeepError):
    pass


def restore(context: Context, entry: Entry, hold: bool = False, annotations: Json | None = None) -> Json:
    client, tries_left = context.client, _CONFLICT_TRIES
    while True:
        live = client.get(entry.ref)
        if not entry.is_ours(live):
            raise ChangedByOthersError(entry.changed_by_others(live))
        wanted = ds.held(entry.restored(live)) if hold else entry.restored(live)
        wanted = merge_patch(wanted, {"metadata": {"annotations": annotations}}) if annotations else wanted
        if live and not differs(live, wanted):
            return live
        context.changed = True
        try:
            if live and live.get("immutable"):
                client.delete(entry.ref, uid=live["metadata"]["uid"])
                live = None
            return client.replace(wanted) if live else client.create(content(wanted))
        except ApiError as error:
            tries_left -= 1
            if error.status != 409 or not tries_left:
                raise
