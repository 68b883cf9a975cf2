---
- name: Mark the Node, so that a later run can go on
  upkeep.cluster._control_plane:
    step: begin
    cluster: "{{ __upkeep_cluster }}"
    steps: "{{ __upkeep_steps }}"
    phase: control plane
