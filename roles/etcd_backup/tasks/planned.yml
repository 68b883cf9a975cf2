---
- name: Save a checked etcd snapshot, and the configuration
  upkeep.cluster._etcd_backup:
    cluster: "{{ __upkeep_cluster }}"
    phase: backup
    next_phase: done
  when: __upkeep_steps.backup
