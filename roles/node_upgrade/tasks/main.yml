---
# planning/task_files.py has the order, and the hosts that each file is for.
- name: Follow the plan for this node
  ansible.builtin.include_tasks:
    file: "{{ role_path }}/tasks/{{ __node_upgrade_file }}"
    apply:
      when: __node_upgrade_file in __upkeep_steps.tasks
  loop: "{{ (__upkeep_steps | mandatory('Run the role upkeep.cluster.preflight first.')).includes.node }}"
  loop_control:
    loop_var: __node_upgrade_file
