---
galaxy_info:
  author: The upkeep.cluster contributors
  description: Reports what changed, what it took, and what is still stale
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
