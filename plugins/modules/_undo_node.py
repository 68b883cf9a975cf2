# GNU General Public License v3.0+ (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: _undo_node
short_description: Keep a node's old version, and put it back after a failure (private)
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
    choices: [save, undo, discard]
  steps:
    description: The host's steps, C(__upkeep_steps).
    type: dict
  began:
    description: The result of the cordon.
    type: dict
  drained:
    description: The result of the drain.
    type: dict
"""

EXAMPLES = r"""
# Not for use in playbooks.
"""
