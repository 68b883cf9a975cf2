---
- name: Start the new control plane
  upkeep.cluster._host_command:
    step: start
    cluster: "{{ __upkeep_cluster }}"
    steps: "{{ __upkeep_steps }}"
