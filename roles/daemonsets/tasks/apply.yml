---
# For the playbooks, which have found the API already.
- name: Roll out the listed DaemonSets
  upkeep.cluster._daemonsets:
    cluster: "{{ __upkeep_cluster }}"
    phase: components
    in_upgrade: "{{ __upkeep_whole_upgrade | default(false) }}"
    next_phase: done
  delegate_to: localhost
  become: false
