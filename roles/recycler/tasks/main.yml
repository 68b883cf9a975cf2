---
- name: Manage the recycler, and stop at the first master that fails
  any_errors_fatal: true
  vars:
    __recycler_main: true
  block:
    - name: Find the platform and API access
      ansible.builtin.import_role:
        name: upkeep.cluster.cluster_facts
        rolespec_validate: false

    - name: Ask whether the cluster admits the recycler pod
      upkeep.cluster._recycler:
        step: admission
      module_defaults:
        upkeep.cluster._recycler: "{{ __recycler_options }}"

    - name: Put the template on every master first
      ansible.builtin.import_tasks: file.yml

    - name: Activate it on one master at a time
      ansible.builtin.include_tasks: turn.yml
      loop: "{{ ansible_play_batch }}"
      loop_control:
        loop_var: __recycler_turn
