# GNU General Public License v3.0+ (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: _examine_host
short_description: Examine one host, changing nothing (private)
description:
  - Private to the role C(preflight). It can change in any release.
author:
  - The upkeep.cluster contributors (@upkeep)
options:
  recycler:
    description: The verdict of the recycler role on this host.
    type: dict
    default: {}
"""

EXAMPLES = r"""
# Not for use in playbooks.
"""
