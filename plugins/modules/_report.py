# GNU General Public License v3.0+ (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: _report
short_description: Write the report, or end a failed host with its cause (private)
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
    choices: [end, rescue, failure, fail]
  objection:
    description: Fail with this finding of the report.
    type: str
  as_master:
    description: Without C(cluster), ask this master for API access, as a restore does.
    type: bool
  needs_cluster:
    description: Object if the cluster cannot be read.
    type: bool
"""

EXAMPLES = r"""
# Not for use in playbooks.
"""
