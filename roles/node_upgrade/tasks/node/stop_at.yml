---
- name: Pause if time is up
  ansible.builtin.import_role:
    name: upkeep.cluster.node_maintenance
    tasks_from: stop_at
  vars:
    __node_maintenance_work: upgrade
