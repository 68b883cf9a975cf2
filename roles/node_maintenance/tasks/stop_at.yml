---
- name: See whether this batch would end by upkeep_stop_at # noqa: run-once[task]
  upkeep.cluster._maintenance_run:
    step: stop_at
    work: "{{ __node_maintenance_work | default('maintenance') }}"
    cluster: "{{ __upkeep_cluster }}"
  run_once: true
  register: __node_maintenance_stop

- name: Leave the later plays of a paused run without hosts # noqa: run-once[task]
  ansible.builtin.set_fact:
    __upkeep_plays: {}
  delegate_to: localhost
  delegate_facts: true
  run_once: true
  when: __node_maintenance_stop.paused

- name: Pause
  ansible.builtin.meta: end_play
  when: __node_maintenance_stop.paused
