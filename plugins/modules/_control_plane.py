# GNU General Public License v3.0+ (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: _control_plane
short_description: Mark a control plane's upgrade, and wait for its end (private)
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
    choices: [begin, wait, end]
  steps:
    description: The host's steps, C(__upkeep_steps).
    type: dict
"""

EXAMPLES = r"""
# Not for use in playbooks.
"""
