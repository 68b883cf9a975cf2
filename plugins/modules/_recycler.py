# GNU General Public License v3.0+ (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: _recycler
short_description: Private. One step of the recycler role on one master
description:
  - Private to the role C(upkeep.cluster.recycler). It may change in any release.
version_added: 1.0.0
author: The upkeep.cluster contributors (@upkeep)
extends_documentation_fragment: [upkeep.cluster._auth]
options:
  step: {description: What to do., type: str, required: true, choices: [inspect, admission, file, activate, persist]}
  platform: {description: The master's platform., type: str, required: true}
  node: {description: The name of the master's Node., type: str, required: true}
  state: {description: The value of C(recycler_state)., type: str}
  image: {description: The value of C(recycler_image)., type: str}
  openshift_image: {description: The value of C(openshift_volume_recycler_image)., type: str}
  registry_image: {description: The image that C(oreg_url) gives., type: str}
  main: {description: "Whether the role runs by itself, not as part of an upgrade.", type: bool, default: false}
  elsewhere: {description: What C(stat) found on the other masters., type: list, elements: dict, default: []}
"""

EXAMPLES = r"""
- name: Use the role instead
  ansible.builtin.import_role:
    name: upkeep.cluster.recycler
"""
