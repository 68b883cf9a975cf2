---
- name: Wait until the workloads are as ready as before
  upkeep.cluster._node_maintenance:
    step: workloads
    cluster: "{{ __upkeep_cluster }}"
    steps: "{{ __node_maintenance_steps | default({}) }}"
