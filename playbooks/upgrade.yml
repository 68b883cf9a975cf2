---
# The whole upgrade. Run it again to go on after a failure.
- name: Check everything, and plan
  ansible.builtin.import_playbook: _preflight.yml

- name: Download, and back up
  ansible.builtin.import_playbook: _prepare.yml

- name: Upgrade the control planes, one at a time
  ansible.builtin.import_playbook: _control_plane.yml

- name: Stage the drain-only DaemonSets
  ansible.builtin.import_playbook: _stage.yml

- name: Drain and upgrade the masters, one at a time
  ansible.builtin.import_playbook: _master_nodes.yml

- name: Drain and upgrade the other nodes, in batches
  ansible.builtin.import_playbook: _nodes.yml

- name: Upgrade the components
  ansible.builtin.import_playbook: _components.yml

- name: Verify the versions that run
  ansible.builtin.import_playbook: _verify.yml

- name: Report
  ansible.builtin.import_playbook: _report.yml
