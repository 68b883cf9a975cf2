"""Takes away what a failed revision of a release has added."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from ..._errors import UpkeepError
from ..._kube.objects import Json, Ref
from ..._pods.references import is_config
from ..context import Context, StoppedError
from ..journal.entry import Entry
from ..planning import apply_order, pruning
from ..planning.release_plan import Pruning
from ..release.history import History
from ..workloads.fingerprint import Objects
from ..workloads.replicated.job import expires
from . import prune


class Additions:
    """Config is not among them: the undo has its own rules for that. Nor is anything without a release."""

    def __init__(self, context: Context, entries: Mapping[Ref, Entry], lives: Objects, history: History | None) -> None:
        self._context, self._entries = context, entries
        added = {
            ref: live
            for ref, entry in entries.items()
            if history and (live := lives[ref]) and not (entry.before or is_config(ref)) and entry.is_ours(live)
        }
        # One that had been deleted may have adopted the pods of before.
        self.made_again = [
            ref for ref, live in added.items() if history and ref in history.objects and not expires(live)
        ]
        added = {ref: live for ref, live in added.items() if ref not in self.made_again}
        self._spared = {ref: cause for ref, live in added.items() if (cause := pruning.why_spared(live))}
        self.going: list[Json] = sorted(
            (added[ref] for ref in added if ref not in self._spared), key=apply_order.removal_rank
        )

    def remove(self, is_due: Callable[[Ref], bool]) -> dict[Ref, str]:
        """Returns what would not go."""
        context, obstacles = self._context, {}
        prune.tell_of_spared(context, Pruning([], self._spared, []))
        for ref in filter(is_due, map(Ref.of, self.going)):
            try:
                if (live := context.client.get(ref)) and self._entries[ref].is_ours(live):
                    prune.remove(context, live)
            except StoppedError:
                raise
            except UpkeepError as error:
                obstacles[ref] = error.message.rstrip(".")
        return obstacles
