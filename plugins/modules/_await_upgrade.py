# GNU General Public License v3.0+ (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: _await_upgrade
short_description: Wait until hosts really run the target version (private)
description:
  - Private to the upgrade roles. It can change in any release.
author:
  - The upkeep.cluster contributors (@upkeep)
extends_documentation_fragment:
  - upkeep.cluster._auth
options:
  work:
    description: The hosts' steps, as preflight planned them.
    type: list
    elements: dict
    required: true
  what:
    description: What must be on the target version.
    type: str
    choices:
      - control_plane
      - node
      - cluster
    required: true
  since:
    description: The time on the host's clock at which its node service was stopped.
    type: int
    default: 0
  restarted_at:
    description: The time on the host's clock at which its kubelet was restarted.
    type: int
    default: 0
  excused:
    description: Workloads whose pod was not ready beforehand.
    type: list
    elements: str
    default: []
  kubeadm_args:
    description: The user's arguments for kubeadm.
    type: list
    elements: str
    default: []
"""

EXAMPLES = r"""
# Not for use in playbooks.
"""
