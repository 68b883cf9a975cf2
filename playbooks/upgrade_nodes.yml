---
# The nodes that are not masters.
- name: Check everything, and plan
  ansible.builtin.import_playbook: _preflight.yml
  vars:
    preflight_phases: [nodes]

- name: Download, and back up
  ansible.builtin.import_playbook: _prepare.yml

- name: Stage the drain-only DaemonSets
  ansible.builtin.import_playbook: _stage.yml

- name: Drain and upgrade the other nodes, in batches
  ansible.builtin.import_playbook: _nodes.yml

- name: Verify the versions that run
  ansible.builtin.import_playbook: _verify.yml

- name: Report
  ansible.builtin.import_playbook: _report.yml
