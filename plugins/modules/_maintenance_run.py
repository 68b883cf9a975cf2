# GNU General Public License v3.0+ (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: _maintenance_run
short_description: Take the cluster's lock, make the health checks, or decide whether another batch starts (private)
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
    choices: [lock, stop_at, health_checks]
  work:
    description: What the batch is about to do. Batches of the same work are expected to take alike.
    type: str
    choices: [control plane, upgrade, maintenance]
"""

EXAMPLES = r"""
# Not for use in playbooks.
"""
