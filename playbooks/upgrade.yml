---
# The whole upgrade. Run it again to go on after a failure.
- name: Check everything, and plan
  ansible.builtin.import_playbook: _preflight.yml
  vars:
    __upkeep_changes_hosts: true

- name: Upgrade the control planes, then the nodes
  ansible.builtin.import_playbook: _hosts.yml

- name: Upgrade the components
  ansible.builtin.import_playbook: _components.yml
  vars:
    __upkeep_component_hosts: "{{ hostvars.localhost.__upkeep_plays.components | default([]) }}"
    __upkeep_whole_upgrade: true

- name: Verify the versions that run
  ansible.builtin.import_playbook: _verify.yml
  vars:
    __upkeep_whole_upgrade: true

- name: Report
  ansible.builtin.import_playbook: _report.yml
