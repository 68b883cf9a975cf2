---
# The hook gets a healthy node. It may reboot it, so node_maintenance waits again.
- name: Wait for the node
  ansible.builtin.import_role:
    name: upkeep.cluster.node_maintenance
    tasks_from: wait

- name: Run openshift_node_upgrade_hook
  ansible.builtin.include_tasks: "{{ __upkeep_cluster.settings.node_hook }}"
  vars:
    __report_follows: false # a hook may handle the failure of a role that it calls
