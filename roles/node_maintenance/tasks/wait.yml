---
- name: Wait until the node and its own pods are Ready
  upkeep.cluster._node_maintenance:
    step: wait
    cluster: "{{ __upkeep_cluster }}"
    steps: "{{ __node_maintenance_steps | default({}) }}"
    began: "{{ __node_maintenance_began }}"
    installed: "{{ __node_maintenance_installed | default({}) }}"
