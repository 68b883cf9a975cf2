---
- name: Run the collection's audit playbook
  ansible.builtin.import_playbook: upkeep.cluster.audit
