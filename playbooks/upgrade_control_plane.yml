---
# The masters: recycler, control plane and kubelet.
- name: Check everything, and plan
  ansible.builtin.import_playbook: _preflight.yml
  vars:
    preflight_phases: [control_plane]

- name: Download, and back up
  ansible.builtin.import_playbook: _prepare.yml

- name: Upgrade the control planes, one at a time
  ansible.builtin.import_playbook: _control_plane.yml

- name: Stage the drain-only DaemonSets
  ansible.builtin.import_playbook: _stage.yml

- name: Drain and upgrade the masters, one at a time
  ansible.builtin.import_playbook: _master_nodes.yml

- name: Verify the versions that run
  ansible.builtin.import_playbook: _verify.yml

- name: Report
  ansible.builtin.import_playbook: _report.yml
