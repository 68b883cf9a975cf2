# GNU General Public License v3.0+ (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: _cluster_facts
short_description: Identify a host and read its variables (private)
description:
  - Private to the collection's roles. It can change in any release.
author:
  - The upkeep.cluster contributors (@upkeep)
extends_documentation_fragment:
  - upkeep.cluster._reported
options:
  host:
    description: The host whose variables count.
    type: str
  borrowed:
    description: Whether the play's host only borrows that host's facts.
    type: bool
  api:
    description: The auth options.
    type: dict
  known:
    description: An earlier C(__upkeep_cluster), which saves asking the host again.
    type: dict
"""

EXAMPLES = r"""
# Not for use in playbooks.
"""
