---
- name: Find the platform
  ansible.builtin.include_role:
    name: upkeep.cluster.cluster_facts
  when: __preflight_steps is not defined

- name: Back up
  ansible.builtin.include_tasks: backup.yml
  when: not ansible_check_mode and __etcd_backup_parts | length > 0
