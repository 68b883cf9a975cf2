from __future__ import annotations

DOCUMENTATION = r"""
module: _report_event
short_description: Tell the report of a phase, a rollout or a failure (private)
description:
  - Private to the C(report) role. It can change or go in any release.
author:
  - The upkeep.cluster contributors (@upkeep)
extends_documentation_fragment:
  - upkeep.cluster._auth
options:
  phase:
    description: The phase that starts on this host. V(done) only ends the last one.
    type: str
  rollout:
    description: A result of M(upkeep.cluster.k8s_daemonset_rollout).
    type: dict
  failure:
    description: Record the failure that led to this C(rescue).
    type: bool
  fail_on:
    description: Only checked here, so that a wrong value shows early.
    type: list
    elements: str
    default: []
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
