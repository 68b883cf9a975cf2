---
- name: Find the cluster's API
  ansible.builtin.import_role:
    name: upkeep.cluster.cluster_facts
    tasks_from: api

- name: Bring the template service broker up to date
  upkeep.cluster._template_service_broker:
    cluster: "{{ __upkeep_cluster }}"
  register: __template_service_broker_result
