---
- name: Check the recycler's flags and the files that they name
  upkeep.cluster._recycler:
    step: inspect
  module_defaults:
    group/upkeep.cluster.api: "{{ __cluster_facts_api }}"
    upkeep.cluster._recycler: "{{ __recycler_options }}"
  register: __recycler_verdict
