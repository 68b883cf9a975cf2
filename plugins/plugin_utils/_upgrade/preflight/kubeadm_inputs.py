"""What kubeadm will read on a host: its options, its patches and the stored configuration. Each is read once."""

from __future__ import annotations

import json
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from ....module_utils._errors import UpkeepError
from ....module_utils._kube.client import ApiError
from ....module_utils._kube.objects import dig
from ..._inventory.settings import Settings
from ..._platforms.versions import plain_version
from ..host import KUBELET_CONFIG, HostFacts, load_mapping, named
from ..kubeadm_options import KubeadmOptions, read_options
from ..kubelet import Kubelet
from .findings import Finding, Unanswered
from .patches import Fields, next_kubelet_config
from .target.workspace import Workspace


class KubeadmInputs:
    def __init__(
        self, action: Any, host: HostFacts, settings: Settings, kubelet: Kubelet, workspace: Workspace
    ) -> None:
        self._action, self._host, self._settings, self._kubelet = action, host, settings, kubelet
        self._workspace = workspace
        self._missing: list[str] = []

    @cached_property
    def options(self) -> KubeadmOptions:
        options = self._all_options
        if options["apply"] == options["node"] or not self._host.is_master:
            return options["node"]
        variables = self._action.task_vars
        first = next(name for name in variables["ansible_play_hosts_all"] if name in variables["groups"]["masters"])
        # As planning/steps.py will decide.
        applies = first == self._host.name and not (self._host.control_plane_is_old and self._is_applied())
        return options["apply" if applies else "node"]

    @property
    def skipped_phases(self) -> list[str]:
        return [phase for options in self._all_options.values() for phase in options.skipped_phases]

    def _is_applied(self) -> bool:
        try:
            return plain_version(self.configuration.get("kubernetesVersion")) == self._host.target
        except Unanswered:
            return False

    def _read_named(self, path: str) -> dict[str, str]:
        found = self._workspace.probe("read_files.sh", path) if path else {}
        self._missing += named(found, "missing")
        return named(found, "file")

    def check_named_files(self) -> Iterator[Finding]:
        """On a worker, kubeadm would miss them only after the drain."""
        reads_patches = self._host.is_master or self.options.runs("kubelet-config")
        for path in self._missing:
            if reads_patches or path != self.options.patches_folder.rstrip("/"):
                yield Finding("kubeadm_args", f"lacks {path}, which kubeadm is told to read. Put it there.")

    @cached_property
    def _all_options(self) -> dict[str, KubeadmOptions]:
        return read_options(self._settings.kubeadm_args, self._read_named)

    @cached_property
    def patches(self) -> dict[str, str]:
        folder = self.options.patches_folder.rstrip("/")
        files = self._read_named(folder)
        return {path: text for path, text in files.items() if path.rpartition("/")[0] == folder}

    @property
    def rewrites_config(self) -> bool:
        return self._kubelet.config_file == KUBELET_CONFIG and self.options.runs("kubelet-config")

    @cached_property
    def rewritten(self) -> Fields | None:
        if not self.rewrites_config:
            return None
        return next_kubelet_config(self._stored("kubelet-config", "kubelet"), self.patches)

    @cached_property
    def configuration(self) -> dict[str, Any]:
        if not (stored := self._stored("kubeadm-config", "ClusterConfiguration")):
            raise Unanswered("the ConfigMap kubeadm-config holds no ClusterConfiguration")
        return stored

    def _stored(self, name: str, key: str) -> dict[str, Any]:
        """One try, as every host would wait in turn for an API server that is down."""
        try:
            text = self._action.client.text(f"/api/v1/namespaces/kube-system/configmaps/{name}")
        except UpkeepError as error:
            if isinstance(error, ApiError) and error.status == 404:
                return {}
            raise Unanswered(f"the ConfigMap {name} could not be read") from None
        stored = dig(json.loads(text), "data", key) or ""
        if stored.strip() and not load_mapping(stored):
            raise Unanswered(f"{key} in the ConfigMap {name} is not valid YAML")
        return load_mapping(stored)
