---
- name: Interrupt an upgrade
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Kill it while the first worker is drained
      ansible.builtin.command: "{{ ansible_playbook_python }} {{ playbook_dir }}/upgrade_steps.py interrupt"
      changed_when: true
