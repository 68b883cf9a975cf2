---
- name: Download the new version
  ansible.builtin.include_tasks: "{{ role_path }}/tasks/{{ __cluster_facts_platform }}_download.yml"
  when: __node_upgrade_steps.downloads and not ansible_check_mode
