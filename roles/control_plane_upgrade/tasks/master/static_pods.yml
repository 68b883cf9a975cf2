---
- name: Start the API server and the controllers on the new image
  upkeep.cluster._openshift3_control_plane:
    cluster: "{{ __upkeep_cluster }}"
