# GNU General Public License v3.0+ (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: _drain_node
short_description: Drain a node with the cluster's own client, within a time limit (private)
description:
  - Private to the role C(node_upgrade). It can change in any release.
author:
  - The upkeep.cluster contributors (@upkeep)
extends_documentation_fragment:
  - upkeep.cluster._auth
options:
  node:
    description: The Node's name.
    type: str
    required: true
  platform:
    description: Chooses the client.
    type: str
    choices:
      - kubeadm
      - openshift3
    required: true
  timeout:
    description: The limit in seconds.
    type: int
    required: true
"""

EXAMPLES = r"""
# Not for use in playbooks.
"""
