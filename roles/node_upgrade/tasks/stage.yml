---
# Drain-only DaemonSets get their new definition now, and each pod follows while its node is drained.
- name: Stage OpenShift's network # noqa: run-once[task]
  ansible.builtin.include_tasks:
    file: openshift3_stage.yml
    apply:
      delegate_to: "{{ groups.masters | first }}"
  run_once: true
  when: __cluster_facts_platform == 'openshift3' and __preflight_plan.installs and not ansible_check_mode

- name: Stage the user's DaemonSets # noqa: run-once[task]
  ansible.builtin.import_role:
    name: upkeep.cluster.daemonsets
    tasks_from: stage
  run_once: true
  when: __preflight_verdict.covers_nodes

- name: Add the pods that are now stale to the plan
  ansible.builtin.import_role:
    name: upkeep.cluster.preflight
    tasks_from: plan
  vars:
    __preflight_show_plan: false
