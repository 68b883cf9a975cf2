from __future__ import annotations

DOCUMENTATION = r"""
module: _daemonsets
short_description: Private to the daemonsets role
description:
  - This action is private, and may change in any release. Use the C(upkeep.cluster.daemonsets) role.
author: The upkeep.cluster contributors (@upkeep)
extends_documentation_fragment:
  - upkeep.cluster._auth
options:
  drain_only:
    description: Apply only the entries that hold a drain-only DaemonSet.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Use the role
  ansible.builtin.import_role:
    name: upkeep.cluster.daemonsets
"""
