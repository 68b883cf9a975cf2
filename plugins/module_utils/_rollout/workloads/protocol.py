"""What the planner, the journal and the verdict ask of a kind of workload. Pure."""

from __future__ import annotations

from ..._kube.objects import Json, annotation
from . import pod_template


class Workload:
    api_version: str
    kind: str
    # Fields of the spec that others steer. A change in them is no edit of a rollout's work.
    shared_fields: tuple[str, ...] = ()

    def at_rest(self, obj: Json) -> Json:
        """Without what a run or the server adds, and what a new object must not have."""
        return obj

    def completed(self, manifest: Json, live: Json | None) -> Json:
        """A manifest with what must carry over from the live object."""
        if live is None:
            return manifest
        desired = pod_template.with_triggered_images(manifest, live)
        return pod_template.marked(desired, annotation(live, pod_template.FINGERPRINT), pod_template.rolled_at(live))

    def signed_specs(self, obj: Json) -> list[Json]:
        """The spec as a journal signs it, and then as earlier releases did."""
        return [pod_template.comparable(self._unmarked_spec(obj))]

    def restored(self, before: Json, live: Json) -> Json:
        """`before`, with what must carry over from the live object."""
        return pod_template.with_triggered_images(before, live)

    def is_replaced(self, live: Json, after: Json) -> bool:
        """Whether the change takes a new object."""
        return False

    def _unmarked_spec(self, obj: Json) -> Json:
        """Our own marks and a trigger's images do not count."""
        unmarked = pod_template.marked(self.at_rest(obj), None, "-")
        spec = {name: value for name, value in unmarked["spec"].items() if name not in self.shared_fields}
        return {**spec, "template": pod_template.untriggered_template(unmarked)}
