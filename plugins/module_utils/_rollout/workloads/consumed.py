"""Whether a workload's pods agree with the config that they consume. Pure."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from ..._kube.objects import Json, Ref
from ..._pods.pod import Pod
from .fingerprint import Fingerprint, Objects


class ConsumedConfig:
    """The part of a snapshot that is the same for every kind."""

    live: Json | None
    pods: Sequence[Pod]
    inputs: Objects
    key: bytes | None

    @cached_property
    def current_pods(self) -> list[Pod]:
        """Those of the live template that are not stopping."""
        raise NotImplementedError

    @property
    def is_healthy(self) -> bool:
        """Whether all its pods run the live template and config, and none has ever crashed."""
        raise NotImplementedError

    def started_with(self, pod: Pod, ref: Ref) -> bool:
        """Whether the pod is known to have started after the input's last change."""
        raise NotImplementedError

    @cached_property
    def fingerprint(self) -> Fingerprint:
        return Fingerprint.read(self.live, self.key)

    @cached_property
    def edited(self) -> list[Ref]:
        """The inputs that differ from the fingerprint, and that some pod has yet to start with."""
        return [ref for ref in self._differing if ref not in self.picked_up]

    @cached_property
    def picked_up(self) -> Objects:
        """The inputs that differ from the fingerprint, and that another tool has rolled the pods onto."""
        return {
            ref: self.inputs[ref]
            for ref in self._differing
            if self.current_pods and all(self.started_with(pod, ref) for pod in self.current_pods)
        }

    def lacking(self, pod: Pod) -> list[Ref]:
        """The inputs that changed after a pod started."""
        return [ref for ref in self.edited if not self.started_with(pod, ref)]

    @cached_property
    def _differing(self) -> list[Ref]:
        return self.fingerprint.changed(self.inputs)
