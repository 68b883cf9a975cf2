---
- name: Check the cluster's health
  ansible.builtin.import_role:
    name: upkeep.cluster.node_maintenance
    tasks_from: health_checks
