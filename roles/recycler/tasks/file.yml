---
- name: Write the recycler's pod template
  upkeep.cluster._recycler:
    step: file
    next_phase: done
  module_defaults:
    upkeep.cluster._recycler: "{{ __recycler_options }}"
