---
- name: Upgrade this node
  module_defaults:
    group/upkeep.cluster.api: "{{ __cluster_facts_api }}"
    upkeep.cluster._mark_node:
      node: "{{ __cluster_facts_node_name }}"
      step: node
      target: "{{ __cluster_facts_settings.target_version }}"
    upkeep.cluster._await_upgrade:
      what: node
      work: ["{{ __node_upgrade_steps }}"]
  block:
    - name: Drain and upgrade
      ansible.builtin.include_tasks: upgrade.yml
      when: __node_upgrade_steps.node == 'upgrade' and not ansible_check_mode

    - name: Run openshift_node_upgrade_post_hook
      ansible.builtin.include_tasks: "{{ __node_upgrade_hooks.node_post_hook }}"
      when:
        - __node_upgrade_steps.node is truthy and not ansible_check_mode
        - __node_upgrade_hooks.node_post_hook | default(none) is truthy

    - name: Note that the node is upgraded
      upkeep.cluster._mark_node:
        state: absent
      when: __node_upgrade_steps.node is truthy
