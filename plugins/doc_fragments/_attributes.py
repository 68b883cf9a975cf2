from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options: {}
attributes:
  action:
    description: Has an action plugin, which works in the controller's own process if the connection is local.
    support: full
  async:
    description: Can run with C(async). It then runs as a module, and shows no progress.
    support: full
  check_mode:
    description: Can run in check mode, which writes nothing.
    support: full
"""
