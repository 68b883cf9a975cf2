---
# Reports which nodes run a stale or broken DaemonSet pod. Changes nothing, and needs no host inventory.
- name: Audit the cluster
  ansible.builtin.import_playbook: _report.yml
  vars:
    __report_needs_cluster: true
