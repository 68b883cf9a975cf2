# GNU General Public License v3.0+ (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: _daemonsets
short_description: Do the work of the daemonsets role (private)
description:
  - Private to the collection's roles. It can change in any release.
author:
  - The upkeep.cluster contributors (@upkeep)
extends_documentation_fragment:
  - upkeep.cluster._reported
options:
  drain_only:
    description: Apply only the entries that hold a drain-only DaemonSet.
    type: bool
  in_upgrade:
    description: Leave the warning of stale drain-only pods to the upgrade's end.
    type: bool
"""

EXAMPLES = r"""
# Not for use in playbooks.
"""
