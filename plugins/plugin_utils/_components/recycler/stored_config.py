"""The ClusterConfiguration in the cluster, from which kubeadm makes the static pods at every upgrade."""

from __future__ import annotations

from ....module_utils._errors import UpkeepError
from ....module_utils._kube.client import Client, Ref
from ....module_utils._kube.objects import dig
from .configs.base import ControllerConfig
from .configs.load import load_config

CONFIG_MAP = Ref("v1", "ConfigMap", "kubeadm-config", "kube-system")
KEY = "ClusterConfiguration"


class StoredConfig:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._object = client.get(CONFIG_MAP) or {}
        text = dig(self._object, "data", KEY)
        if not text:
            raise UpkeepError(f"{CONFIG_MAP} holds no {KEY}, so kubeadm does not manage this cluster.")
        self.config = load_config(str(CONFIG_MAP), text)

    def save(self, config: ControllerConfig) -> None:
        """Fails if someone else has changed it since it was read."""
        if config != self.config:
            self._client.replace({**self._object, "data": {**self._object["data"], KEY: config.file.text}})
