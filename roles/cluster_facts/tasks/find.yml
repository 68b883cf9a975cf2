---
# Both results hold credentials. The actions hide them, and a registered result never reaches a fact cache.
- name: Find API access # noqa: run-once[task]
  upkeep.cluster._api_access:
    host: "{{ __cluster_facts_source }}"
    known: "{{ __cluster_facts_known }}"
    phase: "{{ __cluster_facts_phase | default('') }}"
  delegate_to: "{{ __cluster_facts_master }}"
  run_once: true
  register: __cluster_facts_access

- name: Identify the host and read its variables
  upkeep.cluster._cluster_facts:
    host: "{{ __cluster_facts_source }}"
    borrowed: "{{ __cluster_facts_are_borrowed }}"
    api: "{{ __cluster_facts_access.api }}"
    known: "{{ __cluster_facts_known }}"
  delegate_to: "{{ __cluster_facts_source }}"
  register: __upkeep_cluster
