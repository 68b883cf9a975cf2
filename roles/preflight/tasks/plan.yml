---
- name: Find the stale pods of drain-only DaemonSets # noqa: run-once[task]
  upkeep.cluster.k8s_daemonset_info:
  module_defaults:
    group/upkeep.cluster.api: "{{ __cluster_facts_api }}"
  delegate_to: localhost
  become: false
  run_once: true
  when: __preflight_verdict.covers_nodes
  register: __preflight_daemonsets

- name: Decide what is left to do # noqa: run-once[task]
  upkeep.cluster._upgrade_plan:
    work: "{{ __preflight_verdict.work }}"
    daemonsets: "{{ __preflight_daemonsets.daemonsets | default([]) }}"
    show: "{{ __preflight_show_plan | default(true) }}"
  run_once: true
  register: __preflight_plan

- name: Give each host its steps
  upkeep.cluster._host_steps:
  register: __preflight_steps

# A play's keywords see no inventory variable, but they can read these.
- name: Give the plays their hosts and batch sizes # noqa: run-once[task]
  ansible.builtin.set_fact:
    __preflight_plays: "{{ __preflight_plan.plays | combine(__preflight_verdict.batches) }}"
  delegate_to: localhost
  delegate_facts: true
  run_once: true
