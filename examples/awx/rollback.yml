---
- name: Turn the survey's answers into a rollback
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Describe the rollback
      ansible.builtin.set_fact:
        daemonsets_rollouts:
          - name: "{{ omit if release else rollout_name | trim }}"
            release: "{{ release or omit }}"
            namespace: "{{ rollout_namespace | trim }}"
            state: rolled_back
        report_namespace: "{{ rollout_namespace }}"
      vars:
        release: "{{ rollout_release | default('') | trim }}"

- name: Roll back and report
  ansible.builtin.import_playbook: upkeep.cluster.upgrade_components
