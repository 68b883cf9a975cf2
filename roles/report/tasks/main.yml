---
- name: Find API access, or do without
  when: __cluster_facts_api is undefined
  ignore_unreachable: true
  block:
    - name: Find API access
      ansible.builtin.include_role:
        name: upkeep.cluster.cluster_facts
        tasks_from: api
  rescue:
    - name: Go on without the cluster
      ansible.builtin.debug:
        msg: The report will not show the cluster.

- name: Write the report
  module_defaults:
    group/upkeep.cluster.api: "{{ __cluster_facts_api | default({}) }}"
  upkeep.cluster._report_write:
    namespace: "{{ report_namespace }}"
    has_api: "{{ __report_has_api }}"
    fail_on: "{{ report_fail_on }}"
    needs_cluster: "{{ __report_needs_cluster | default(false) }}"
  register: __report_written

# A task of its own, because Ansible takes no artifacts from a failed one.
- name: Fail on what the report found
  ansible.builtin.fail:
    msg: "{{ __report_written.objection }}"
  when: __report_written.objection is defined
