---
# The nodes that are not masters.
- name: Check everything, and plan
  ansible.builtin.import_playbook: _preflight.yml
  vars:
    __upkeep_changes_hosts: true
    preflight_phases: [nodes]

- name: Upgrade the nodes
  ansible.builtin.import_playbook: _hosts.yml

- name: Verify the versions that run
  ansible.builtin.import_playbook: _verify.yml

- name: Report
  ansible.builtin.import_playbook: _report.yml
