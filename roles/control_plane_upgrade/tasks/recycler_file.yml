---
- name: Write the recycler's file
  ansible.builtin.import_role:
    name: upkeep.cluster.recycler
    tasks_from: file
  vars:
    __recycler_phase: recycler
