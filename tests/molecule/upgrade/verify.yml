---
- name: Judge the cluster
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Run the checks
      ansible.builtin.command: "{{ ansible_playbook_python }} -m pytest -q -p no:cacheprovider {{ playbook_dir }}/upgrade_checks.py"
      changed_when: false
