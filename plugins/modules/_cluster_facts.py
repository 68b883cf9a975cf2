# GNU General Public License v3.0+ (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: _cluster_facts
short_description: Identify a host and read its inventory variables (private)
description:
  - Private to the role C(cluster_facts). It can change in any release.
author:
  - The upkeep.cluster contributors (@upkeep)
options:
  host:
    description: The host whose variables are read.
    type: str
    required: true
  examine:
    description: Whether there is a host to identify.
    type: bool
    default: true
"""

EXAMPLES = r"""
# Not for use in playbooks.
"""
