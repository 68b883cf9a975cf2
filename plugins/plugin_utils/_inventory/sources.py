"""Which cluster each file of the plugin upkeep.cluster.nodes has read, so that a playbook reaches no other."""

from __future__ import annotations

import json
import os
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path

from ...module_utils._errors import UpkeepError
from ...module_utils._kube import auth
from ...module_utils._kube.access import is_content
from ...module_utils._kube.objects import Json
from ...module_utils._versioned import load_versioned
from .._actions.arguments import validated
from .lookup import is_set, locate

VARIABLE = "__upkeep_sources"  # of the group `all`, by path. AWX and `ansible-inventory --list` store it.
VERSION = 1


@dataclass
class Source:
    """It holds no credential. Without a server, the plugin has failed on the file."""

    server: str = ""
    context: str = ""
    node_uids: list[str] = field(default_factory=list)

    def stored(self) -> Json:
        return {"version": VERSION, **asdict(self)}

    def is_cluster(self, server: str, node_uids: Collection[str] | None) -> bool:
        """A cluster has many addresses, so the address decides only where no Node can."""
        if self.node_uids and node_uids is not None:
            return any(uid in node_uids for uid in self.node_uids)
        return server == self.server


def load(stored: Mapping[str, Json] | None) -> dict[str, Source]:
    found = {}
    for path, record in (stored or {}).items():
        source = load_versioned(json.dumps(record), VERSION, Source)
        if source is None:
            raise UpkeepError(f"This inventory was saved from {path} by another version, or edited. Save it again.")
        if not source.server:
            raise UpkeepError(f"The inventory {path} could not be read: see the warning at the top of the output.")
        found[path] = source
    return found


def auth_options(given: Json, path: str, environment: Mapping[str, str]) -> Json:
    """Those that the file at `path` sets, with absolute paths. A misspelt `context` would lead to another cluster."""
    typed = validated({name: value for name, value in given.items() if is_set(value)}, auth.AUTH_ARGUMENT_SPEC)
    options = auth.resolve(typed, {})
    folders = [Path(path).absolute().parent, Path.cwd()]
    for name in options.keys() & {"ca_cert", "client_cert", "client_key"}:
        options[name] = locate(options[name], folders)
    kubeconfig = auth.resolve(typed, environment).get("kubeconfig")
    if isinstance(kubeconfig, str) and not is_content(kubeconfig):
        starts = folders if "kubeconfig" in options else folders[1:]
        names = filter(None, kubeconfig.strip().split(os.pathsep))
        options["kubeconfig"] = os.pathsep.join(locate(name, starts) for name in names)
    return options
