# GNU General Public License v3.0+ (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: _node_maintenance
short_description: Take one step of a node's maintenance (private)
description:
  - Private to the collection's roles. It can change in any release.
author:
  - The upkeep.cluster contributors (@upkeep)
extends_documentation_fragment:
  - upkeep.cluster._reported
options:
  step:
    description: What to do.
    type: str
    choices: [begin, drain, replace_pods, wait, end, workloads, unmark, abort]
  steps:
    description: The host's steps, C(__upkeep_steps).
    type: dict
  began:
    description: The result of V(begin).
    type: dict
  drained:
    description: The result of V(drain).
    type: dict
  installed:
    description: The result of the install, which says when the node restarted.
    type: dict
  undone:
    description: The result of the caller's undo, with C(attempt), C(text) and C(keep_cordon).
    type: dict
"""

EXAMPLES = r"""
# Not for use in playbooks.
"""
