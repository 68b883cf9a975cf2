---
- name: Upgrade this master's control plane
  module_defaults:
    group/upkeep.cluster.api: "{{ __cluster_facts_api }}"
    upkeep.cluster._mark_node:
      node: "{{ __cluster_facts_node_name }}"
      step: control_plane
      target: "{{ __cluster_facts_settings.target_version }}"
  block:
    - name: Upgrade
      ansible.builtin.include_tasks: upgrade.yml
      when: __control_plane_upgrade_steps.control_plane == 'upgrade' and not ansible_check_mode

    - name: Bring the recycler up to date where the version stays
      ansible.builtin.import_role:
        name: upkeep.cluster.recycler
        tasks_from: activate
      when: __control_plane_upgrade_steps.control_plane != 'upgrade' or ansible_check_mode

    - name: Run openshift_master_upgrade_post_hook
      ansible.builtin.include_tasks: "{{ __cluster_facts_settings.master_post_hook }}"
      when:
        - __control_plane_upgrade_steps.control_plane is truthy and not ansible_check_mode
        - __cluster_facts_settings.master_post_hook is truthy

    - name: Note that the control plane is upgraded
      upkeep.cluster._mark_node:
        state: absent
      when: __control_plane_upgrade_steps.control_plane is truthy
