---
# Lists every problem and prints the plan. It changes nothing.
- name: Check everything, and plan
  ansible.builtin.import_playbook: _preflight.yml

- name: Report
  ansible.builtin.import_playbook: _report.yml
