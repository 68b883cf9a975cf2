---
- name: Run the same upgrade again
  ansible.builtin.import_playbook: upkeep.cluster.upgrade
