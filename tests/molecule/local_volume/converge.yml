---
- name: Declare both classes
  hosts: localhost
  roles:
    - role: upkeep.cluster.local_volume
      local_volume_resources: ["{{ more_disks }}"]
