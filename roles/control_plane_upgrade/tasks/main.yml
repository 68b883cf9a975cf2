---
# planning/task_files.py has the order, and the hosts that each file is for.
- name: Follow the plan for this control plane
  ansible.builtin.include_tasks:
    file: "{{ role_path }}/tasks/{{ __control_plane_upgrade_file }}"
    apply:
      when: __control_plane_upgrade_file in __upkeep_steps.tasks
  loop: "{{ (__upkeep_steps | mandatory('Run the role upkeep.cluster.preflight first.')).includes.master }}"
  loop_control:
    loop_var: __control_plane_upgrade_file
