---
- name: Download the new version
  upkeep.cluster._host_command:
    step: download
    cluster: "{{ __upkeep_cluster }}"
    steps: "{{ __upkeep_steps | mandatory('Run the role upkeep.cluster.preflight first.') }}"
    next_phase: done
