---
- name: Wait for the workloads
  ansible.builtin.import_role:
    name: upkeep.cluster.node_maintenance
    tasks_from: workloads
  vars:
    __node_maintenance_steps: "{{ __upkeep_steps }}"
