---
__recycler_options:
  cluster: "{{ __upkeep_cluster }}"
  main: "{{ __recycler_main | default(false) }}"
  state: "{{ recycler_state | default('', true) }}"
  image: "{{ recycler_image | default('', true) }}"
  openshift_image: "{{ openshift_volume_recycler_image | default('', true) }}"
  phase: "{{ __recycler_phase | default('') }}"
