---
- name: Give each host its steps
  upkeep.cluster._host_steps:
    next_phase: done
  register: __upkeep_steps

# A play's keywords see no inventory variable, but they can read this.
- name: Give the plays their hosts and batch sizes # noqa: run-once[task]
  ansible.builtin.set_fact:
    __upkeep_plays: "{{ __upkeep_plan.plays }}"
  delegate_to: localhost
  delegate_facts: true
  run_once: true
