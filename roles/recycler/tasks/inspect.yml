---
- name: Check the recycler's flags and the files that they name
  upkeep.cluster._recycler:
    step: inspect
  module_defaults:
    upkeep.cluster._recycler: "{{ __recycler_options }}"
  register: __recycler_verdict
