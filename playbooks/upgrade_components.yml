---
# The broker, local volumes and your DaemonSets, on any cluster. It needs no host inventory.
- name: Upgrade the components
  ansible.builtin.import_playbook: _components.yml

- name: Report
  ansible.builtin.import_playbook: _report.yml
