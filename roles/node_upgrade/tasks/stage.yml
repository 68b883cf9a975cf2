---
# Drain-only DaemonSets get their new definition now, and each pod follows while its node is drained.
- name: Give OpenShift's sdn, ovs and sync the new node image # noqa: run-once[task]
  upkeep.cluster._openshift3_stage:
    cluster: "{{ __upkeep_cluster }}"
  delegate_to: localhost
  become: false
  run_once: true
  when: __upkeep_plan.moves_image_streams

- name: Stage the user's DaemonSets # noqa: run-once[task]
  ansible.builtin.import_role:
    name: upkeep.cluster.daemonsets
    tasks_from: stage
  run_once: true
  when: __upkeep_plan.covers_nodes

- name: Plan again
  ansible.builtin.import_role:
    name: upkeep.cluster.preflight
    tasks_from: replan
