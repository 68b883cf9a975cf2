# GNU General Public License v3.0+ (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: _mark_node
short_description: Record a step's progress on a Node, and cordon or uncordon it (private)
description:
  - Private to the upgrade roles. It can change in any release.
author:
  - The upkeep.cluster contributors (@upkeep)
extends_documentation_fragment:
  - upkeep.cluster._auth
options:
  node:
    description: The Node's name.
    type: str
    required: true
  step:
    description: The step.
    type: str
    choices:
      - control_plane
      - node
    required: true
  target:
    description: The version that the step leads to.
    type: str
    required: true
  state:
    description: How far the step has come.
    type: str
    choices:
      - started
      - failed
      - finished
      - absent
    required: true
  schedulable:
    description: Whether our cordon is lifted at the end.
    type: bool
    default: true
"""

EXAMPLES = r"""
# Not for use in playbooks.
"""
