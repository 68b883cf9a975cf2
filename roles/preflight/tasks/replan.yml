---
- name: Add the pods that are now stale to the plan # noqa: run-once[task]
  upkeep.cluster._preflight:
    cluster: "{{ __upkeep_cluster }}"
    plan: "{{ __upkeep_plan }}"
  run_once: true
  register: __upkeep_plan

- name: Hand out the plan
  ansible.builtin.import_tasks: hand_out.yml
