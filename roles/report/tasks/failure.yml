---
- name: Note the failure
  upkeep.cluster._report:
    step: rescue

# The hosts of a batch reach this together, and Ansible may run no further play.
- name: Write the report of the failed run # noqa: run-once[task]
  upkeep.cluster._report:
    step: failure
    cluster: "{{ __upkeep_cluster | default({}) }}"
    # A restore runs no cluster_facts. Once it has judged its backup, it asks a master for access each time.
    as_master: "{{ __etcd_backup_judged is defined and 'masters' in group_names }}"
  run_once: true
  ignore_errors: true # noqa: ignore-errors (the host must fail for its own cause)

- name: Say why the run failed, and what to do next
  upkeep.cluster._report:
    step: fail
  throttle: 1 # so that the host which says a shared cause comes last
