"""Sets labels or annotations on running pods."""

from __future__ import annotations

from collections.abc import Sequence

from ...._kube.client import ApiError, concurrently
from ...._kube.objects import Json, Ref
from ...._pods.pod import Pod
from ...context import Context


def patch_pods(context: Context, workload: Ref, pods: Sequence[Pod], metadata: Json) -> None:
    """Passes over a pod that has gone meanwhile."""

    def patch(pod: Pod) -> None:
        try:
            context.client.patch(Ref("v1", "Pod", pod.name, workload.namespace), {"metadata": metadata})
            context.changed = True
        except ApiError as error:
            if error.status != 404:
                raise

    concurrently(patch, pods)
