---
__recycler_options:
  platform: "{{ __cluster_facts_platform }}"
  node: "{{ __cluster_facts_node_name }}"
  main: "{{ __recycler_main | default(false) }}"
  state: "{{ recycler_state | default('', true) }}"
  image: "{{ recycler_image | default('', true) }}"
  openshift_image: "{{ openshift_volume_recycler_image | default('', true) }}"
  registry_image: "{{ __cluster_facts_settings.images.recycler }}"
