---
- name: Run openshift_master_upgrade_pre_hook
  ansible.builtin.include_tasks: "{{ __upkeep_cluster.settings.master_pre_hook }}"
  vars:
    __report_follows: false # a hook may handle the failure of a role that it calls
