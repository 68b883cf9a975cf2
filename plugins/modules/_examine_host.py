# GNU General Public License v3.0+ (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: _examine_host
short_description: Examine one host for preflight (private)
description:
  - Private to the collection's roles. It can change in any release.
author:
  - The upkeep.cluster contributors (@upkeep)
extends_documentation_fragment:
  - upkeep.cluster._reported
options:
  recycler:
    description: The recycler's verdict.
    type: dict
"""

EXAMPLES = r"""
# Not for use in playbooks.
"""
