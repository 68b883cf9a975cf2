---
- name: Note the phase {{ report_phase }}
  module_defaults:
    group/upkeep.cluster.api: "{{ __cluster_facts_api | default({}) }}"
  upkeep.cluster._report_event:
    phase: "{{ report_phase }}"
    namespace: "{{ report_namespace }}"
    has_api: "{{ __report_has_api }}"
    fail_on: "{{ report_fail_on }}"
