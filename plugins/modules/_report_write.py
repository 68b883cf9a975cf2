from __future__ import annotations

DOCUMENTATION = r"""
module: _report_write
short_description: Write the report (private)
description:
  - Private to the C(report) role. It can change or go in any release.
author:
  - The upkeep.cluster contributors (@upkeep)
extends_documentation_fragment:
  - upkeep.cluster._auth
options:
  moment:
    description: Whether the playbook has reached its end, or a failure.
    type: str
    choices: [end, failure]
    default: end
  fail_on:
    description: The states of a DaemonSet on a node to which the result objects.
    type: list
    elements: str
    default: []
  needs_cluster:
    description: Object if the cluster cannot be read.
    type: bool
    default: false
  has_api:
    description: Whether the auth options lead to the cluster that the run is about.
    type: bool
    default: false
  namespace:
    description: Read only this namespace's DaemonSets.
    type: str
"""

EXAMPLES = r"""
- name: Use the role instead
  ansible.builtin.import_role:
    name: upkeep.cluster.report
"""
