"""How a workload fails."""

from __future__ import annotations

from ...._errors import UpkeepError
from ...._kube.objects import Ref


class RolloutError(UpkeepError):
    """The message reads on from "failed to roll out: ". `ref` is for a workload other than the one in hand."""

    def __init__(self, cause: str, look: str | None = None, ref: Ref | None = None) -> None:
        super().__init__(cause)
        self.look, self.ref = look, ref
