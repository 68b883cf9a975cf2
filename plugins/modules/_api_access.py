# GNU General Public License v3.0+ (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: _api_access
short_description: Find the options that reach the API (private)
description:
  - Private to the role C(cluster_facts). It can change in any release.
author:
  - The upkeep.cluster contributors (@upkeep)
options:
  host:
    description: The host whose variables are read.
    type: str
    required: true
  from_master:
    description: Whether the task runs on a master, whose admin kubeconfig is the default.
    type: bool
    default: true
"""

EXAMPLES = r"""
# Not for use in playbooks.
"""
