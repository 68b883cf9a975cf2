---
- name: Find the cluster's API
  ansible.builtin.import_role:
    name: upkeep.cluster.cluster_facts
    tasks_from: api

- name: Bring the template service broker up to date
  upkeep.cluster._template_service_broker:
    platform: "{{ __cluster_facts_platform }}"
    default_image: "{{ __cluster_facts_settings.images['template-service-broker'] }}"
  module_defaults:
    group/upkeep.cluster.api: "{{ __cluster_facts_api }}"
  register: __template_service_broker_result

- name: Note the result for the report
  ansible.builtin.import_role:
    name: upkeep.cluster.report
    tasks_from: rollout
  vars:
    report_rollout: "{{ __template_service_broker_result }}"
