# GNU General Public License v3.0+ (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: _api_access
short_description: Find the options with which the controller reaches the API (private)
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
  known:
    description: An earlier C(__upkeep_cluster), which saves asking the host again.
    type: dict
"""

EXAMPLES = r"""
# Not for use in playbooks.
"""
