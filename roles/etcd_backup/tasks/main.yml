---
- name: Find the platform
  ansible.builtin.include_role:
    name: upkeep.cluster.cluster_facts
    rolespec_validate: false
  when: __upkeep_steps is not defined

- name: Save a checked etcd snapshot, and the configuration
  upkeep.cluster._etcd_backup:
    cluster: "{{ __upkeep_cluster }}"
    phase: backup
    next_phase: done
