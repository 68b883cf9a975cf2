"""Gives OpenShift's own DaemonSets the new node image, and replaces no pod of the network's."""

from __future__ import annotations

from typing import Any

from ..module_utils._errors import UpkeepError
from ..module_utils._kube.client import Ref
from ..module_utils._kube.objects import Json, dig
from ..module_utils._kube.wait import wait_for
from ..plugin_utils._actions.base import ROLLOUT
from ..plugin_utils._platforms.image_streams import has_taken, retagged, triggers_of
from ..plugin_utils._upgrade.action import UpgradeAction

NETWORK = [Ref("apps/v1", "DaemonSet", name, "openshift-sdn") for name in ("sdn", "ovs")]
SYNC = Ref("apps/v1", "DaemonSet", "sync", "openshift-node")
TIMEOUT_SECONDS = 420


class ActionModule(UpgradeAction):
    _requires_connection = True  # to localhost, for the rollout

    def work(self, params: dict[str, Any]) -> dict[str, Any]:
        image = self.cluster.settings.images["node"]
        found = {ref: daemonset for ref in (*NETWORK, SYNC) if (daemonset := self.client.get(ref))}
        tags = {(trigger.stream, trigger.tag) for daemonset in found.values() for trigger in triggers_of(daemonset)}
        # sdn and ovs share a tag, so both must be held before it moves.
        held = [self._hold(ref, daemonset) for ref, daemonset in found.items() if ref in NETWORK]
        moved = [self._retag(stream, tag, image) for stream, tag in sorted(tags)]
        for ref, daemonset in found.items():
            if not triggers_of(daemonset):
                self.warn(f"{ref} has no image trigger in force, so it keeps its image.")
            elif not wait_for(self.client, ref, lambda now: has_taken(now, image), TIMEOUT_SECONDS):
                raise UpkeepError(
                    f"{ref} has not taken the image {image} from its image stream in {TIMEOUT_SECONDS} s. "
                    "See `master-logs controllers controllers` on the masters.",
                    changed=any(held + moved),
                )
        sync = {"namespace": SYNC.namespace, "name": SYNC.name}
        rolled = self.call(ROLLOUT, self.cluster.api | sync) if SYNC in found else {}
        return rolled | {"changed": any([*held, *moved, rolled.get("changed")])}

    def _hold(self, ref: Ref, daemonset: Json) -> bool:
        rolls = bool(dig(daemonset, "spec", "updateStrategy", "type") != "OnDelete")
        if rolls:
            self.client.patch(ref, {"spec": {"updateStrategy": {"type": "OnDelete", "rollingUpdate": None}}})
        return rolls

    def _retag(self, ref: Ref, tag: str, image: str) -> bool:
        stream = self.client.get(ref)
        if stream is None:
            raise UpkeepError(f"{ref} is missing, though an image trigger names it.")
        wanted = retagged(stream, tag, image)
        if wanted != stream:
            self.client.replace(wanted)
        return wanted != stream
