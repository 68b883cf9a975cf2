---
- name: Find the cluster's API
  ansible.builtin.import_role:
    name: upkeep.cluster.cluster_facts
    tasks_from: api

- name: Roll out the listed DaemonSets
  upkeep.cluster._daemonsets:
    cluster: "{{ __upkeep_cluster }}"
  register: __daemonsets_result
