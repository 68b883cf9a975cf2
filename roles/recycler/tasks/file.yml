---
- name: Write the recycler's pod template
  upkeep.cluster._recycler:
    step: file
  module_defaults:
    group/upkeep.cluster.api: "{{ __cluster_facts_api }}"
    upkeep.cluster._recycler: "{{ __recycler_options }}"
