---
- name: Prepare the host
  upkeep.cluster._host_command:
    step: prepare
    cluster: "{{ __upkeep_cluster }}"
    steps: "{{ __upkeep_steps }}"
