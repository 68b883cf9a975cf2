# GNU General Public License v3.0+ (see LICENSE)

from __future__ import annotations

DOCUMENTATION = r"""
module: _host_command
short_description: Run a command that changes a host, to its end (private)
description:
  - Private to the upgrade roles. It can change in any release.
author:
  - The upkeep.cluster contributors (@upkeep)
options:
  argv:
    description: The command, or the script's arguments.
    type: list
    elements: str
    default: []
  script:
    description: A shell script in the role's C(files) folder.
    type: str
"""

EXAMPLES = r"""
# Not for use in playbooks.
"""
