---
__recycler_options:
  platform: "{{ __cluster_facts_platform }}"
  node: "{{ __cluster_facts_node_name }}"
  state: "{{ recycler_state | default(__recycler_default_state | default(''), true) }}"
  image: "{{ recycler_image | default('', true) }}"
  openshift_image: "{{ openshift_volume_recycler_image | default(__cluster_facts_settings.images.recycler, true) }}"
__recycler_other_masters: "{{ groups.masters | default(ansible_play_hosts_all) | difference([inventory_hostname]) }}"
__recycler_masters_with_file: >-
  {{ __recycler_elsewhere.results | selectattr('stat', 'defined') | selectattr('stat.exists') | map(attribute='item') | list }}
