---
- name: Replace the pods of drain-only DaemonSets
  upkeep.cluster._node_maintenance:
    step: replace_pods
    cluster: "{{ __upkeep_cluster }}"
    steps: "{{ __upkeep_steps }}"
  delegate_to: localhost
  become: false
