---
- name: Prepare the cluster
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Install packages, workloads, hooks and an admin's cordon
      ansible.builtin.command: "{{ ansible_playbook_python }} {{ playbook_dir }}/upgrade_steps.py prepare"
      changed_when: true
