---
galaxy_info:
  author: The upkeep.cluster contributors
  description: Runs your tasks on a drained node
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
