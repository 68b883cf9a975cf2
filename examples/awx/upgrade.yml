---
- name: Run the collection's upgrade playbook
  ansible.builtin.import_playbook: upkeep.cluster.upgrade
