# GNU General Public License v3.0+ (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: _openshift3_stage
short_description: Private to the node_upgrade role
description:
  - Points the image streams of OpenShift's own DaemonSets at a new image, and replaces no network pod.
  - This action is private, and may change in any release.
author: The upkeep.cluster contributors (@upkeep)
extends_documentation_fragment: [upkeep.cluster._auth]
options:
  image: {description: The new node image., type: str, required: true}
"""

EXAMPLES = r"""
- name: Use the playbook
  ansible.builtin.import_playbook: upkeep.cluster.upgrade
"""
