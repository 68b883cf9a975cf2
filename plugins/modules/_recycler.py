# GNU General Public License v3.0+ (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: _recycler
short_description: Take one step of the recycler role on one master (private)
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
    choices: [inspect, admission, file, activate, persist]
  state:
    description: The value of C(recycler_state).
    type: str
  image:
    description: The value of C(recycler_image).
    type: str
  openshift_image:
    description: The value of C(openshift_volume_recycler_image).
    type: str
  main:
    description: Whether the role runs by itself, and not as part of an upgrade.
    type: bool
  elsewhere:
    description: What C(stat) found on the other masters.
    type: list
    elements: dict
"""

EXAMPLES = r"""
# Not for use in playbooks.
"""
