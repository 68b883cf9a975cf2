"""The DaemonSet as a kind of workload. Pure."""

from __future__ import annotations

from ...._kube.objects import Json
from ..protocol import Workload
from . import spec as ds


class DaemonSet(Workload):
    api_version, kind = ds.API_VERSION, ds.KIND

    def at_rest(self, obj: Json) -> Json:
        return ds.unpaused(ds.released(obj))

    def completed(self, manifest: Json, live: Json | None) -> Json:
        return super().completed(ds.completed(manifest, live), live)

    def signed_specs(self, obj: Json) -> list[Json]:
        """Release 0.1.0 signed the `creationTimestamp` that Kubernetes 1.33 and older put into a template."""
        spec = self._unmarked_spec(obj)
        template = {**spec["template"], "metadata": {**spec["template"]["metadata"], "creationTimestamp": None}}
        return [*super().signed_specs(obj), {**spec, "template": template}]
