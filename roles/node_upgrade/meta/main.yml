---
galaxy_info:
  author: The upkeep.cluster contributors
  description: Drains and upgrades one node
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
