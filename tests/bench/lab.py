"""The settings of a run, and the cluster that its rows share. Only one exists at a time."""

import contextlib
import tempfile
from pathlib import Path

from support.control_plane import ControlPlane

from .clusters import Fleet, Kind


class Lab(contextlib.ExitStack):
    def __init__(self, repeats, nodes, seed):
        super().__init__()
        self.repeats, self.nodes, self.seed = repeats, nodes, seed
        self.samples = {}  # measurements that several rows compare with
        self._clusters = {}

    def fleet(self, size, stock_limits=False):
        key = (size, stock_limits)
        if key not in self._clusters:
            plane = ControlPlane(self.folder(), controllers=True, stock_limits=stock_limits, audit=True)
            self._keep(key, Fleet(self.enter_context(plane), size))
        return self._clusters[key]

    def kind(self):
        if "kind" not in self._clusters:
            self._keep("kind", Kind(self.folder()))
        return self._clusters["kind"]

    def folder(self):
        """End the present cluster, and return a folder for the next."""
        self.close()
        return Path(self.enter_context(tempfile.TemporaryDirectory(prefix="upkeep-bench-")))

    def _keep(self, key, cluster):
        self._clusters[key] = cluster
        self.callback(self._clusters.clear)
        self.callback(cluster.close)
