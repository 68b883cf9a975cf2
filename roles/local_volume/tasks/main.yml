---
- name: Find the cluster's API
  ansible.builtin.import_role:
    name: upkeep.cluster.cluster_facts
    tasks_from: api

- name: Bring the local volumes up to date
  upkeep.cluster._local_volume:
  module_defaults:
    group/upkeep.cluster.api: "{{ __cluster_facts_api }}"
  register: __local_volume_result

- name: Note the result for the report
  ansible.builtin.import_role:
    name: upkeep.cluster.report
    tasks_from: rollout
  vars:
    report_rollout: "{{ __local_volume_result }}"
