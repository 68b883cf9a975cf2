---
- name: Make a folder for the binaries
  upkeep.cluster._host_command:
    argv: [install, -d, -m, "0700", "{{ __node_upgrade_cache }}"]

- name: Copy the binaries from the controller
  ansible.builtin.copy:
    src: "{{ __cluster_facts_settings.binaries }}/{{ item }}"
    dest: "{{ __node_upgrade_cache }}/{{ item }}"
    mode: "0700"
  loop: "{{ [] if __cluster_facts_settings.binaries_are_remote else __node_upgrade_files }}"

- name: Download the binaries
  ansible.builtin.get_url:
    url: "{{ __cluster_facts_settings.binaries.rstrip('/') }}/{{ item }}"
    dest: "{{ __node_upgrade_cache }}/{{ item }}"
    force: true
    mode: "0700"
  loop: "{{ __node_upgrade_files if __cluster_facts_settings.binaries_are_remote else [] }}"
