---
- name: Note that the upgrade has begun
  upkeep.cluster._mark_node:
    state: started

- name: Run openshift_master_upgrade_pre_hook
  ansible.builtin.include_tasks: "{{ __cluster_facts_settings.master_pre_hook }}"
  when: __cluster_facts_settings.master_pre_hook is truthy

- name: Bring the recycler up to date
  ansible.builtin.import_role:
    name: upkeep.cluster.recycler
    tasks_from: activate

- name: Prepare the host
  ansible.builtin.include_tasks: "{{ role_path }}/tasks/{{ __cluster_facts_platform }}_prepare.yml"

- name: Run openshift_master_upgrade_hook
  ansible.builtin.include_tasks: "{{ __cluster_facts_settings.master_hook }}"
  when: __cluster_facts_settings.master_hook is truthy

- name: Start the new control plane
  ansible.builtin.include_tasks: "{{ role_path }}/tasks/{{ __cluster_facts_platform }}.yml"

- name: Reboot
  ansible.builtin.reboot:
  when: __cluster_facts_settings.restart_mode == 'system'

- name: Wait until every part is healthy on the new version
  upkeep.cluster._await_upgrade:
    what: control_plane
    work: ["{{ __control_plane_upgrade_steps }}"]

- name: Note that only the post hook is left
  upkeep.cluster._mark_node:
    state: finished
  when: __cluster_facts_settings.master_post_hook is truthy
