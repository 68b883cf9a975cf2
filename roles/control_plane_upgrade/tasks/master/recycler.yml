---
- name: Bring the recycler up to date
  ansible.builtin.import_role:
    name: upkeep.cluster.recycler
    tasks_from: activate
  vars:
    __recycler_phase: control plane
