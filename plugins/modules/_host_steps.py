# GNU General Public License v3.0+ (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: _host_steps
short_description: Pick the steps of one host from the plan (private)
description:
  - Private to the role C(preflight). It can change in any release.
author:
  - The upkeep.cluster contributors (@upkeep)
options: {}
"""

EXAMPLES = r"""
# Not for use in playbooks.
"""
