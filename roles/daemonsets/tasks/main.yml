---
- name: Find the cluster's API
  ansible.builtin.import_role:
    name: upkeep.cluster.cluster_facts
    tasks_from: api

- name: Roll out the listed DaemonSets
  upkeep.cluster._daemonsets:
  module_defaults:
    group/upkeep.cluster.api: "{{ __cluster_facts_api }}"
  register: __daemonsets_result

- name: Note the result for the report
  ansible.builtin.import_role:
    name: upkeep.cluster.report
    tasks_from: rollout
  vars:
    report_rollout: "{{ __daemonsets_result }}"
