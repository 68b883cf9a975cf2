# GNU General Public License v3.0+ (see LICENSE)

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  cluster:
    description: The cluster as this host's variables describe it, C(__upkeep_cluster).
    type: dict
  phase:
    description: The report's phase that starts with this task.
    type: str
  next_phase:
    description: The phase that starts when it has succeeded. V(done) only ends the last one.
    type: str
"""
