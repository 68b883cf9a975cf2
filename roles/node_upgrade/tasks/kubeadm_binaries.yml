---
- name: Copy the binaries from the controller
  upkeep.cluster._send_binaries:
    src: "{{ __cluster_facts_settings.binaries }}"
    dest: "{{ __node_upgrade_cache }}"
  when: not __cluster_facts_settings.binaries_are_remote

- name: Make a folder for the binaries
  upkeep.cluster._host_command:
    argv: [install, -d, -m, "0700", "{{ __node_upgrade_cache }}"]
  when: __cluster_facts_settings.binaries_are_remote

- name: Download the binaries
  ansible.builtin.get_url:
    url: "{{ __cluster_facts_settings.binaries.rstrip('/') }}/{{ item }}"
    dest: "{{ __node_upgrade_cache }}/{{ item }}"
    force: true
    mode: "0700"
  loop: "{{ __node_upgrade_files if __cluster_facts_settings.binaries_are_remote else [] }}"
