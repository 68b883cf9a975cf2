from __future__ import annotations

DOCUMENTATION = r"""
module: _template_service_broker
short_description: Private to the template_service_broker role
description:
  - This action is private, and may change in any release. Use the C(upkeep.cluster.template_service_broker) role.
author: The upkeep.cluster contributors (@upkeep)
extends_documentation_fragment:
  - upkeep.cluster._auth
options:
  platform:
    description: The cluster's platform.
    type: str
    required: true
  default_image:
    description: The image that the inventory's registry and version give.
    type: str
    required: true
"""

EXAMPLES = r"""
- name: Use the role
  ansible.builtin.import_role:
    name: upkeep.cluster.template_service_broker
"""
