---
- name: Stop the node service, install the packages, and start it
  upkeep.cluster._host_command:
    script: openshift3_packages.sh
    argv: [install, "{{ __cluster_facts_settings.service }}", "{{ __cluster_facts_settings.pkg_version }}"]
  register: __node_upgrade_installed

- name: Note when the node service was still stopped
  ansible.builtin.set_fact:
    __node_upgrade_stopped_at:
      stdout: "{{ __node_upgrade_installed.stdout | regex_findall('(?m)^stopped at ([0-9]+)') | last }}"
