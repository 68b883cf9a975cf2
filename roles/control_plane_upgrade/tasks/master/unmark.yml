---
- name: Mark the control plane as finished
  upkeep.cluster._control_plane:
    step: end
    cluster: "{{ __upkeep_cluster }}"
    steps: "{{ __upkeep_steps }}"
    next_phase: done
