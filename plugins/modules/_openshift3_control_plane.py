# GNU General Public License v3.0+ (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: _openshift3_control_plane
short_description: Private to the control_plane_upgrade role
description:
  - Starts an OpenShift 3 master's API server and controllers on a new image, or goes back to the old one.
  - This action is private, and may change in any release.
author: The upkeep.cluster contributors (@upkeep)
extends_documentation_fragment: [upkeep.cluster._auth]
options:
  node: {description: The name of the master's Node., type: str, required: true}
  image: {description: The new control plane image., type: str, required: true}
"""

EXAMPLES = r"""
- name: Use the playbook
  ansible.builtin.import_playbook: upkeep.cluster.upgrade
"""
