---
galaxy_info:
  author: The upkeep.cluster contributors
  description: Sets up, repairs or removes the volume recycler on the masters
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
