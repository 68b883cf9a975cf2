# GNU General Public License v3.0+ (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
name: nodes
short_description: Take the hosts from a cluster's Nodes
version_added: 0.2.0
description:
  - Makes a host of each Node, with the Node's name and its internal address as C(ansible_host).
  - Fills the groups C(masters), C(etcd) and C(nodes), on which the collection's playbooks work. They then connect
    as this inventory does, and refuse any other cluster. Windows Nodes are in none of these groups.
  - Expressions in O(compose), O(groups) and O(keyed_groups) can read C(node), which is the Node object, its
    C(labels) and C(annotations), and C(addresses), which has its first address of each type. These do not become
    host variables, and their text is never taken for a template.
  - The file's name must end in C(.yml) or C(.yaml). A relative path in it starts in the file's folder, or else in the
    working directory. The connection's options may be templates, or encrypted with Ansible Vault.
notes:
  - C(masters) has the Nodes with the label C(node-role.kubernetes.io/control-plane) or
    C(node-role.kubernetes.io/master). It is empty, with a warning, where a provider runs the control plane.
  - C(etcd) has those with an etcd static pod, for which the user must list the pods of C(kube-system). Give OpenShift
    3.11's stand-alone members in a second inventory.
  - A Node with no internal address gets its external one, or else its DNS name. Where its name is not its machine's
    host name or C(--hostname-override), compose C(openshift_kubelet_name_override) from C(node.metadata.name).
  - The playbooks stop before any change if this plugin has failed, or if a host's C(/etc/machine-id) is not its Node's.
    Set E(ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED=true) to stop on a file that is not YAML or names no plugin too.
  - Keep tokens under Vault, as Ansible quotes the lines around a mistake in a file. Compose no annotation into an
    inventory that you will save, as Ansible trusts a saved file.
author:
  - The upkeep.cluster contributors (@upkeep)
extends_documentation_fragment:
  - upkeep.cluster._auth
  - ansible.builtin.constructed
options:
  plugin:
    description: Marks the file as this plugin's.
    type: str
    required: true
    choices: [upkeep.cluster.nodes]
"""

EXAMPLES = r"""
plugin: upkeep.cluster.nodes
kubeconfig: ~/.kube/config
context: production
compose:
  ansible_host: addresses.ExternalIP | default(addresses.InternalIP)
  ansible_user: "'admin'"
  ansible_become: true
groups:
  gpu: "'nvidia.com/gpu' in node.status.allocatable"
keyed_groups:
  - prefix: zone
    key: labels['topology.kubernetes.io/zone']
"""

import os
from typing import Any

from ansible.errors import AnsibleError, AnsibleParserError
from ansible.plugins.inventory import BaseInventoryPlugin, Constructable
from ansible.utils.unsafe_proxy import wrap_var

from ..module_utils._errors import UpkeepError
from ..module_utils._kube.client import ApiError, Client
from ..module_utils._kube.objects import Json
from ..module_utils._text import first_few
from ..plugin_utils._actions import kubeconfig
from ..plugin_utils._actions.base import plain
from ..plugin_utils._inventory import node_hosts, sources


class InventoryModule(BaseInventoryPlugin, Constructable):
    NAME = "upkeep.cluster.nodes"

    def verify_file(self, path: str) -> bool:
        return bool(super().verify_file(path)) and path.endswith((".yml", ".yaml"))

    def parse(self, inventory: Any, loader: Any, path: str, cache: bool = True) -> None:
        config = self._read(inventory, loader, path)
        # Ansible goes on after a failed source, with whatever that has added. The playbooks must not.
        self._record(path, sources.Source())
        try:
            client = self._connect(self._auth(config, path))
            nodes = client.snapshot("v1", "Node", None, {}, node_hosts.trimmed)[0]
            self._add_hosts(nodes, self._etcd_members(client))
        except UpkeepError as error:
            raise AnsibleParserError(error.message) from None
        access = client.transport.session.access
        self._record(path, sources.Source(access.server, access.context, node_hosts.lasting_uids(nodes)))

    def auth_options(self, loader: Any, path: str) -> Json:
        """For the playbooks, which read the file again so that no variable has to hold a credential."""
        try:
            return self._auth(self._read(None, loader, path), path)
        except AnsibleError as error:
            raise UpkeepError(f"Cannot read the inventory {path}: {error}") from None

    def _read(self, inventory: Any, loader: Any, path: str) -> Json:
        super().parse(inventory, loader, path)
        self._loader = loader  # where kubeconfig.for_controller looks for it
        config: Json = self._read_config_data(path)
        return config

    def _auth(self, config: Json, path: str) -> Json:
        others = {"plugin", "strict", "compose", "groups", "keyed_groups", "leading_separator", "use_extra_vars"}
        self.templar.available_variables = self._vars
        given = self.templar.template({name: value for name, value in config.items() if name not in others})
        return sources.auth_options(plain(given), path, os.environ)

    def _connect(self, auth: Json) -> Client:
        return Client(auth | kubeconfig.for_controller(self, auth, os.environ), os.environ)

    def _record(self, path: str, source: sources.Source) -> None:
        known = self.inventory.groups["all"].get_vars().get(sources.VARIABLE, {})
        self.inventory.set_variable("all", sources.VARIABLE, {**known, os.path.abspath(path): source.stored()})

    def _etcd_members(self, client: Client) -> set[str]:
        try:
            pods = [pod for label in node_hosts.ETCD_LABELS for pod in client.list("v1", "Pod", "kube-system", label)]
        except ApiError as error:
            if error.status != 403:
                raise
            self.display.warning(f"The group etcd stays empty. {error.message}")
            return set()
        return node_hosts.etcd_members(pods)

    def _add_hosts(self, nodes: list[Json], etcd: set[str]) -> None:
        for group in node_hosts.GROUPS:
            self.inventory.add_group(group)
        for node in nodes:
            self._add_host(node, node_hosts.groups_of(node, etcd))
        if windows := [node["metadata"]["name"] for node in nodes if node_hosts.is_windows(node)]:
            self.display.warning(f"The group nodes leaves out what runs Windows: {first_few(windows)}.")
        if not self.inventory.groups["masters"].get_hosts():
            self.display.warning(
                f"No Node has the label {node_hosts.MASTER_LABELS[0]}, so the group masters is empty. "
                "That is as it should be where a provider runs the control plane."
            )

    def _add_host(self, node: Json, groups: list[str]) -> None:
        name, strict = node["metadata"]["name"], self.get_option("strict")
        self.inventory.add_host(name)
        for group in groups:
            self.inventory.add_host(name, group)
        for key, value in node_hosts.host_variables(node).items():
            self.inventory.set_variable(name, key, value)
        # Before 2.19, Ansible templates any text that is not marked.
        variables = wrap_var(node_hosts.expression_variables(node))
        own = self.inventory.get_host(name).get_vars()
        self._set_composite_vars(self.get_option("compose"), own | variables, name, strict)
        self._add_host_to_composed_groups(self.get_option("groups"), variables, name, strict)
        self._add_host_to_keyed_groups(self.get_option("keyed_groups"), variables, name, strict)
