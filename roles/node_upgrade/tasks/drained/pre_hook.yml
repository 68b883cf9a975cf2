---
# The hook may prepare the kubelet's configuration for the new version.
- name: Keep a copy of the old version
  upkeep.cluster._undo_node:
    step: save
    cluster: "{{ __upkeep_cluster }}"
    steps: "{{ __upkeep_steps }}"
    began: "{{ __node_maintenance_began }}"

- name: Run openshift_node_upgrade_pre_hook
  ansible.builtin.include_tasks: "{{ __upkeep_cluster.settings.node_pre_hook }}"
  vars:
    __report_follows: false # a hook may handle the failure of a role that it calls
