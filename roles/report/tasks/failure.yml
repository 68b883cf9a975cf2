---
- name: Note the failure
  upkeep.cluster._report:
    step: rescue

# The hosts of a batch reach this together, and Ansible may run no further play.
- name: Write the report of the failed run # noqa: run-once[task]
  upkeep.cluster._report:
    step: failure
    cluster: "{{ __upkeep_cluster | default({}) }}"
  run_once: true
  ignore_errors: true # noqa: ignore-errors (the host must fail for its own cause)

- name: Say why the run failed, and what to do next
  upkeep.cluster._report:
    step: fail
  throttle: 1 # so that the host which says a shared cause comes last
