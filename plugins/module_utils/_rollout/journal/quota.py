"""What to tell the operator when a ResourceQuota has no room for our own objects."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from ..._errors import UpkeepError
from ..._kube.client import ApiError
from ..._kube.objects import Ref, is_release
from . import names


class QuotaError(UpkeepError):
    pass


@contextmanager
def explaining_quotas(owner: Ref) -> Iterator[None]:
    try:
        yield
    except ApiError as error:
        if error.status != 403 or "exceeded quota" not in error.detail:
            raise
        lock, journal, key = (names.ref(purpose, owner).name for purpose in (names.LOCK, names.JOURNAL, names.KEY))
        room = (
            "13 for each release, whose last ten revisions are Secrets too"
            if is_release(owner)
            else "2 for each DaemonSet"
        )
        raise QuotaError(
            f"A ResourceQuota in namespace {owner.namespace} has no room for what a rollout of {owner} "
            "stores, so nothing was changed.\n"
            f"It stores the ConfigMap {lock} (its lock, during a run), the Secret {journal} (its journal, for a "
            f"rollback; one more for each 700 kB of config) and, if the pods read a Secret, the Secret {key}.\n"
            f"Raise the quota's `configmaps` by 1 and its `secrets` by {room}.\n"
            f"The server says: {error.detail}"
        ) from None
