---
galaxy_info:
  author: The upkeep.cluster contributors
  description: Finds the platform, node names and API access
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
