---
- name: Follow the plan for the drained node
  ansible.builtin.include_tasks:
    file: "{{ __node_upgrade_tasks }}/{{ __node_upgrade_drained_file }}"
    apply:
      when: __node_upgrade_drained_file in __upkeep_steps.tasks
  loop: "{{ __upkeep_steps.includes.drained }}"
  loop_control:
    loop_var: __node_upgrade_drained_file
