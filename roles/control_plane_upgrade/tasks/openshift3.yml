---
- name: Start the API server and the controllers on the new image
  upkeep.cluster._openshift3_control_plane:
    node: "{{ __cluster_facts_node_name }}"
    image: "{{ __cluster_facts_settings.images['control-plane'] }}"
