---
- name: Install the new version, and restart
  upkeep.cluster._host_command:
    step: install
    cluster: "{{ __upkeep_cluster }}"
    steps: "{{ __upkeep_steps }}"
    began: "{{ __node_maintenance_began | default({}) }}"
  register: __node_upgrade_installed
