---
# For the upgrade, before its first drain. It has found the API already.
- name: Stage the drain-only DaemonSets
  upkeep.cluster._daemonsets:
    cluster: "{{ __upkeep_cluster }}"
    drain_only: true
    in_upgrade: true
  delegate_to: localhost
  become: false
