from __future__ import annotations

DOCUMENTATION = r"""
module: _local_volume
short_description: Private to the local_volume role
description:
  - This action is private, and may change in any release. Use the C(upkeep.cluster.local_volume) role.
author: The upkeep.cluster contributors (@upkeep)
extends_documentation_fragment:
  - upkeep.cluster._auth
"""

EXAMPLES = r"""
- name: Use the role
  ansible.builtin.import_role:
    name: upkeep.cluster.local_volume
"""
