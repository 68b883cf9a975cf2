---
- name: Mark the node as finished
  upkeep.cluster._node_maintenance:
    step: unmark
    cluster: "{{ __upkeep_cluster }}"
    steps: "{{ __upkeep_steps }}"
    next_phase: done
