---
galaxy_info:
  author: The upkeep.cluster contributors
  description: Installs, updates and removes LocalVolumes
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
