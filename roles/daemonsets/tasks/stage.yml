---
# For the upgrade, before its first drain. It has found the API already.
- name: Stage the drain-only DaemonSets
  upkeep.cluster._daemonsets:
    drain_only: true
  module_defaults:
    group/upkeep.cluster.api: "{{ __cluster_facts_api }}"
  delegate_to: localhost
  become: false
