---
# The masters: recycler, control plane and kubelet.
- name: Check everything, and plan
  ansible.builtin.import_playbook: _preflight.yml
  vars:
    __upkeep_changes_hosts: true
    preflight_phases: [control_plane]

- name: Upgrade the masters
  ansible.builtin.import_playbook: _hosts.yml

- name: Verify the versions that run
  ansible.builtin.import_playbook: _verify.yml

- name: Report
  ansible.builtin.import_playbook: _report.yml
