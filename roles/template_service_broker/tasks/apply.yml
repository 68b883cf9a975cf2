---
# For the playbooks, which have found the API already.
- name: Bring the template service broker up to date
  upkeep.cluster._template_service_broker:
    cluster: "{{ __upkeep_cluster }}"
    phase: components
  delegate_to: localhost
  become: false
