---
- name: Upgrade the broker as the inventory says
  hosts: localhost
  roles:
    - upkeep.cluster.template_service_broker
