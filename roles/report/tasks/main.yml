---
- name: Find API access, or do without
  when: __upkeep_cluster.api is undefined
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
  upkeep.cluster._report:
    step: end
    cluster: "{{ __upkeep_cluster | default({}) }}"
    needs_cluster: "{{ __report_needs_cluster | default(false) }}"
  register: __report_written

# A task of its own, because Ansible takes no artifacts from a failed one.
- name: Fail on what the report found
  upkeep.cluster._report:
    objection: "{{ __report_written.objection }}"
  when: __report_written.objection is defined
