---
galaxy_info:
  author: The upkeep.cluster contributors
  description: Takes a checked etcd snapshot, with the control plane's configuration
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
