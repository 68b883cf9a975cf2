---
galaxy_info:
  author: The upkeep.cluster contributors
  description: Installs, upgrades and removes the template service broker
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
