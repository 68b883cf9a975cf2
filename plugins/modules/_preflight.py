# GNU General Public License v3.0+ (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: _preflight
short_description: List every problem that stands in the way of an upgrade (private)
description:
  - Private to the role C(preflight). It can change in any release.
author:
  - The upkeep.cluster contributors (@upkeep)
extends_documentation_fragment:
  - upkeep.cluster._auth
options:
  phases:
    description: The parts of the upgrade that will run.
    type: list
    elements: str
    choices:
      - control_plane
      - nodes
    required: true
  downloads:
    description: The answers to requests for the binaries.
    type: list
    elements: dict
    default: []
"""

EXAMPLES = r"""
# Not for use in playbooks.
"""
