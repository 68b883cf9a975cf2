---
- name: Wait until every part is healthy on the new version
  upkeep.cluster._control_plane:
    step: wait
    cluster: "{{ __upkeep_cluster }}"
    steps: "{{ __upkeep_steps }}"
