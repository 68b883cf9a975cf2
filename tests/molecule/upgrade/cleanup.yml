---
- name: Tidy up
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Remove the workloads and the cordon
      ansible.builtin.command: "{{ ansible_playbook_python }} {{ playbook_dir }}/upgrade_steps.py cleanup"
      changed_when: true
