---
- name: Run the collection's preflight playbook
  ansible.builtin.import_playbook: upkeep.cluster.preflight
