---
- name: Note the failure
  upkeep.cluster._report_event:
    failure: true
  register: __report_failure

# The hosts of a batch reach this together, and Ansible may run no further play.
- name: Write the report of the failed run # noqa: run-once[task]
  module_defaults:
    group/upkeep.cluster.api: "{{ __cluster_facts_api | default({}) }}"
  upkeep.cluster._report_write:
    moment: failure
    namespace: "{{ report_namespace }}"
    has_api: "{{ __report_has_api }}"
  run_once: true
  ignore_errors: true # noqa: ignore-errors (the host must fail for its own cause)

- name: Fail with the original cause
  ansible.builtin.fail:
    msg: "{{ __report_failure.cause }}"
