---
- name: Find the cluster's API
  ansible.builtin.import_role:
    name: upkeep.cluster.cluster_facts
    tasks_from: api

- name: Bring the local volumes up to date
  upkeep.cluster._local_volume:
    cluster: "{{ __upkeep_cluster }}"
  register: __local_volume_result
