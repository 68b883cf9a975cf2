---
galaxy_info:
  author: The upkeep.cluster contributors
  description: Lists every problem that stands in the way of an upgrade
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
