---
- name: Make upkeep_health_checks # noqa: run-once[task]
  upkeep.cluster._maintenance_run:
    step: health_checks
    cluster: "{{ __upkeep_cluster }}"
  run_once: true
