# GNU General Public License v3.0+ (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: _upgrade_plan
short_description: Decide what is left to do on each host (private)
description:
  - Private to the role C(preflight). It can change in any release.
author:
  - The upkeep.cluster contributors (@upkeep)
options:
  work:
    description: What preflight found to be left.
    type: list
    elements: dict
    required: true
  daemonsets:
    description: The DaemonSets as M(upkeep.cluster.k8s_daemonset_info) returns them.
    type: list
    elements: dict
    default: []
  show:
    description: Whether to print the plan.
    type: bool
    default: true
"""

EXAMPLES = r"""
# Not for use in playbooks.
"""
